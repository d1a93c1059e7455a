; Two parcels and one van, which must end the day at the depot.
;
;   depot --2-- market --3-- bridge
;     |           |            |
;     4           7            2
;     |           |            |
;   mill ---5-- school --2-- harbour
(define (problem courier-small)
  (:domain courier)
  (:objects
    depot market bridge mill school harbour - place
    van1 - van
    books flour - parcel)
  (:init
    (= (total-cost) 0)
    (at van1 depot)
    (at books market)
    (at flour mill)
    (road depot market) (road market depot) (= (distance depot market) 2) (= (distance market depot) 2)
    (road market bridge) (road bridge market) (= (distance market bridge) 3) (= (distance bridge market) 3)
    (road depot mill) (road mill depot) (= (distance depot mill) 4) (= (distance mill depot) 4)
    (road market school) (road school market) (= (distance market school) 7) (= (distance school market) 7)
    (road bridge harbour) (road harbour bridge) (= (distance bridge harbour) 2) (= (distance harbour bridge) 2)
    (road mill school) (road school mill) (= (distance mill school) 5) (= (distance school mill) 5)
    (road school harbour) (road harbour school) (= (distance school harbour) 2) (= (distance harbour school) 2))
  (:goal (and
    (at books school)
    (at flour harbour)
    (at van1 depot)))
  (:metric minimize (total-cost)))
