; The direct flight to the hut is too far with a load, so the drone has to recharge on the ridge.
(define (problem airlift-small)
  (:domain airlift)
  (:objects
    base ridge hut - pad
    kite - drone
    food radio - crate)
  (:init
    (= (energy-used) 0)
    (charger base) (charger ridge)
    (landed kite base) (= (charge kite) 10) (= (battery kite) 40) (= (mass kite) 2) (= (max-mass kite) 5)
    (waiting food base) (= (weight food) 2)
    (waiting radio base) (= (weight radio) 1.5)
    (corridor base ridge) (corridor ridge base) (= (distance base ridge) 6) (= (distance ridge base) 6)
    (corridor ridge hut) (corridor hut ridge) (= (distance ridge hut) 5) (= (distance hut ridge) 5)
    (corridor base hut) (corridor hut base) (= (distance base hut) 12) (= (distance hut base) 12))
  (:goal (and
    (waiting food hut)
    (waiting radio hut)
    (landed kite base)))
  (:metric minimize (energy-used)))
