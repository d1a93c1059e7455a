; Two founders share two furnaces. The dock opens twice, and the first time is too short for everything.
(define (problem foundry-large)
  (:domain foundry)
  (:objects
    cupola crucible - furnace
    ada ben - founder
    bell anchor grate wheel - casting)
  (:init
    (fuelled cupola) (= (burn-time cupola) 30)
    (fuelled crucible) (= (burn-time crucible) 8)
    (free ada) (free ben)
    (ordered bell) (= (size bell) 4)
    (ordered anchor) (= (size anchor) 9)
    (ordered grate) (= (size grate) 2.5)
    (ordered wheel) (= (size wheel) 6)
    (at 50 (dock-open))
    (at 58 (not (dock-open)))
    (at 100 (dock-open))
    (at 130 (not (dock-open))))
  (:goal (and (shipped bell) (shipped anchor) (shipped grate) (shipped wheel)))
  (:metric minimize (total-time)))
