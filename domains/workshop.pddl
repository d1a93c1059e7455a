; Each order is cut and then polished, on any machine that can do the work, before it is due.
; A fast machine costs more for an hour, so the cheapest schedule leaves it idle where it can.
(define (domain workshop)
  (:requirements :strips :typing :fluents :durative-actions :timed-initial-literals)
  (:types machine order)
  (:predicates
    (cuts ?m - machine)
    (polishes ?m - machine)
    (idle ?m - machine)
    (raw ?o - order)
    (rough ?o - order)
    (finished ?o - order)
    (in-time ?o - order))
  (:functions
    (work ?o - order)
    (speed ?m - machine)
    (rate ?m - machine)      ; for an hour
    (expense))

  (:durative-action cut
    :parameters (?m - machine ?o - order)
    :duration (= ?duration (/ (work ?o) (speed ?m)))
    :condition (and (at start (cuts ?m)) (at start (idle ?m)) (at start (raw ?o)))
    :effect (and (at start (not (idle ?m)))
                 (at start (not (raw ?o)))
                 (at end (idle ?m))
                 (at end (rough ?o))
                 (at end (increase (expense) (* (rate ?m) (/ (work ?o) (speed ?m)))))))

  (:durative-action polish
    :parameters (?m - machine ?o - order)
    :duration (= ?duration (/ (work ?o) (speed ?m)))
    :condition (and (at start (polishes ?m)) (at start (idle ?m)) (at start (rough ?o)) (at end (in-time ?o)))
    :effect (and (at start (not (idle ?m)))
                 (at start (not (rough ?o)))
                 (at end (idle ?m))
                 (at end (finished ?o))
                 (at end (increase (expense) (* (rate ?m) (/ (work ?o) (speed ?m))))))))
