(define (problem day)
  (:domain dock)
  (:objects
    T-1 T-2 T-3 T-4 - crate)
  (:init
    (ordered t-1)
    (ordered t-2)
    (ordered t-3)
    (cold t-2)
    (open)
    (landed t-1)
    (= (spent) 2)
    (= (fee) 2)
    (at 122 (free))
    (at 122 (landed t-2))
    (at 122 (= (spent) 4))
    (at 122 (chilled t-2))
    (at 140 (not (open)))
    (at 200 (open))
    (at 240 (not (open))))
  (:goal (and
    (forall (?c - crate) (or (not (ordered ?c)) (landed ?c))))))
; `replan repair` and `replan solve` read the next line.
; replan-state: {"version":1,"now":115.0,"running":[{"action":"unload","args":["t-2"],"duration":10.0,"end":122.0,"armed":[null,[[]]]}],"stand_ins":["(at 122 (free))","(at 122 (landed t-2))","(at 122 (= (spent) 4))","(at 122 (chilled t-2))"],"withdrawn":["drag"],"removed_constants":["spare"]}
