; Drones fly crates between pads on a limited battery.
; A flight uses more charge the heavier the load is, so carrying everything at once may not get there.
(define (domain airlift)
  (:requirements :strips :typing :fluents)
  (:types drone crate pad)
  (:predicates
    (landed ?d - drone ?p - pad)
    (waiting ?c - crate ?p - pad)
    (carrying ?d - drone ?c - crate)
    (corridor ?from ?to - pad)
    (charger ?p - pad))
  (:functions
    (charge ?d - drone)
    (battery ?d - drone)     ; the charge when full
    (mass ?d - drone)        ; with its load
    (max-mass ?d - drone)
    (weight ?c - crate)
    (distance ?from ?to - pad)
    (energy-used))

  (:action fly
    :parameters (?d - drone ?from ?to - pad)
    :precondition (and (landed ?d ?from)
                       (corridor ?from ?to)
                       (>= (charge ?d) (* (distance ?from ?to) (mass ?d))))
    :effect (and (not (landed ?d ?from))
                 (landed ?d ?to)
                 (decrease (charge ?d) (* (distance ?from ?to) (mass ?d)))
                 (increase (energy-used) (* (distance ?from ?to) (mass ?d)))))

  (:action attach
    :parameters (?d - drone ?c - crate ?p - pad)
    :precondition (and (landed ?d ?p)
                       (waiting ?c ?p)
                       (<= (+ (mass ?d) (weight ?c)) (max-mass ?d)))
    :effect (and (not (waiting ?c ?p))
                 (carrying ?d ?c)
                 (increase (mass ?d) (weight ?c))))

  (:action release
    :parameters (?d - drone ?c - crate ?p - pad)
    :precondition (and (landed ?d ?p) (carrying ?d ?c))
    :effect (and (not (carrying ?d ?c))
                 (waiting ?c ?p)
                 (decrease (mass ?d) (weight ?c))))

  (:action recharge
    :parameters (?d - drone ?p - pad)
    :precondition (and (landed ?d ?p) (charger ?p) (< (charge ?d) (battery ?d)))
    :effect (and (assign (charge ?d) (battery ?d)))))
