; One firing lasts long enough for both castings only if both moulds are ready for it.
(define (problem foundry-small)
  (:domain foundry)
  (:objects
    cupola - furnace
    ada - founder
    bell anchor - casting)
  (:init
    (fuelled cupola) (= (burn-time cupola) 12)
    (free ada)
    (ordered bell) (= (size bell) 4)
    (ordered anchor) (= (size anchor) 6)
    (at 60 (dock-open))
    (at 75 (not (dock-open))))
  (:goal (and (shipped bell) (shipped anchor)))
  (:metric minimize (total-time)))
