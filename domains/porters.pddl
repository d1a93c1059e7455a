; Porters take samples from the wards of a hospital to its laboratories, one at a time.
; A sample spoils at a fixed time, and a laboratory takes samples only while it is open.
(define (domain porters)
  (:requirements :strips :typing :fluents :durative-actions :timed-initial-literals)
  (:types porter sample room)
  (:predicates
    (corridor ?from ?to - room)
    (stands ?p - porter ?r - room)
    (free ?p - porter)
    (lies ?s - sample ?r - room)
    (holds ?p - porter ?s - sample)
    (fresh ?s - sample)
    (open ?r - room)
    (received ?s - sample ?r - room))
  (:functions
    (minutes ?from ?to - room))

  (:durative-action walk
    :parameters (?p - porter ?from ?to - room)
    :duration (= ?duration (minutes ?from ?to))
    :condition (and (at start (stands ?p ?from)) (at start (corridor ?from ?to)))
    :effect (and (at start (not (stands ?p ?from))) (at end (stands ?p ?to))))

  (:durative-action collect
    :parameters (?p - porter ?s - sample ?r - room)
    :duration (= ?duration 2)
    :condition (and (at start (free ?p)) (at start (lies ?s ?r)) (over all (stands ?p ?r)))
    :effect (and (at start (not (free ?p))) (at start (not (lies ?s ?r))) (at end (holds ?p ?s))))

  (:durative-action hand-in
    :parameters (?p - porter ?s - sample ?r - room)
    :duration (= ?duration 3)
    :condition (and (at start (holds ?p ?s))
                    (over all (stands ?p ?r))
                    (over all (open ?r))
                    (at end (fresh ?s)))
    :effect (and (at start (not (holds ?p ?s))) (at end (free ?p)) (at end (received ?s ?r)))))
