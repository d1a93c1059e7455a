; Only the heron can lift the stove, and only the kite has the range for the summit.
(define (problem airlift-large)
  (:domain airlift)
  (:objects
    base lake ridge hut summit - pad
    kite heron - drone
    stove food radio samples - crate)
  (:init
    (= (energy-used) 0)
    (charger base) (charger lake) (charger ridge)
    (landed kite base) (= (charge kite) 40) (= (battery kite) 40) (= (mass kite) 2) (= (max-mass kite) 4)
    (landed heron lake) (= (charge heron) 20) (= (battery heron) 60) (= (mass heron) 6) (= (max-mass heron) 12)
    (waiting stove base) (= (weight stove) 5)
    (waiting food lake) (= (weight food) 2)
    (waiting radio base) (= (weight radio) 1)
    (waiting samples hut) (= (weight samples) 1.5)
    (corridor base lake) (corridor lake base) (= (distance base lake) 4) (= (distance lake base) 4)
    (corridor base ridge) (corridor ridge base) (= (distance base ridge) 5) (= (distance ridge base) 5)
    (corridor lake ridge) (corridor ridge lake) (= (distance lake ridge) 4) (= (distance ridge lake) 4)
    (corridor ridge hut) (corridor hut ridge) (= (distance ridge hut) 3) (= (distance hut ridge) 3)
    (corridor ridge summit) (corridor summit ridge) (= (distance ridge summit) 7) (= (distance summit ridge) 7))
  (:goal (and
    (waiting stove hut)
    (waiting food hut)
    (waiting radio summit)
    (waiting samples base)
    (landed kite base)
    (landed heron lake)))
  (:metric minimize (energy-used)))
