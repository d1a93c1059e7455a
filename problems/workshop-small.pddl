; The mill can do either job, at a price.
(define (problem workshop-small)
  (:domain workshop)
  (:objects
    saw wheel mill - machine
    order1 order2 order3 order4 order5 - order)
  (:init
    (= (expense) 0)
    (cuts saw) (idle saw) (= (speed saw) 1) (= (rate saw) 2)
    (polishes wheel) (idle wheel) (= (speed wheel) 1) (= (rate wheel) 3)
    (cuts mill) (polishes mill) (idle mill) (= (speed mill) 2) (= (rate mill) 9)
    (raw order1) (= (work order1) 6) (in-time order1) (at 40 (not (in-time order1)))
    (raw order2) (= (work order2) 4) (in-time order2) (at 30 (not (in-time order2)))
    (raw order3) (= (work order3) 4) (in-time order3) (at 37 (not (in-time order3)))
    (raw order4) (= (work order4) 10) (in-time order4) (at 37 (not (in-time order4)))
    (raw order5) (= (work order5) 10) (in-time order5) (at 28 (not (in-time order5))))
  (:goal (and
    (finished order1)
    (finished order2)
    (finished order3)
    (finished order4)
    (finished order5)))
  (:metric minimize (expense)))
