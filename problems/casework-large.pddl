; Six cases, each with two documents that would do, while two versions of the policy are in force.
(define (problem casework-large)
  (:domain casework)
  (:objects
    case1 case2 case3 case4 case5 case6 - case
    passport1 passport2 passport3 passport4 passport5 passport6
    licence1 licence2 licence3 licence4 licence5 licence6 - document
    v1 v2 - policy
    routine - label)
  (:init
    (in-force v1) (in-force v2) (labelled case1 routine)
    (on-file passport1 case1) (valid passport1) (obtainable licence1 case1)
    (obtainable passport2 case2) (obtainable licence2 case2)
    (on-file passport3 case3) (valid passport3) (obtainable licence3 case3)
    (obtainable passport4 case4) (obtainable licence4 case4)
    (on-file passport5 case5) (valid passport5) (obtainable licence5 case5)
    (obtainable passport6 case6) (obtainable licence6 case6))
  (:goal (and
    (notified case1)
    (notified case2)
    (notified case3)
    (notified case4)
    (notified case5)
    (notified case6))))
