; Carts take parcels from racks to bays, each before its deadline.
(define (domain fleet)
  (:requirements :typing :durative-actions :fluents :timed-initial-literals)
  (:types cart spot parcel)
  (:predicates
    (works ?c - cart)
    (at ?c - cart ?s - spot)
    (unladen ?c - cart)
    (holds ?c - cart ?p - parcel)
    (lies ?p - parcel ?s - spot)
    (bound-for ?p - parcel ?s - spot)
    (wanted ?p - parcel)
    (shipped ?p - parcel))
  (:functions (way ?from ?to - spot))

  (:durative-action travel
    :parameters (?c - cart ?from ?to - spot)
    :duration (= ?duration (way ?from ?to))
    :condition (and (at start (works ?c)) (at start (at ?c ?from)))
    :effect (and (at start (not (at ?c ?from))) (at end (at ?c ?to))))

  (:durative-action lift
    :parameters (?c - cart ?p - parcel ?s - spot)
    :duration (= ?duration 6)
    :condition (and (at start (works ?c)) (at start (unladen ?c)) (at start (lies ?p ?s)) (over all (at ?c ?s)))
    :effect (and (at start (not (unladen ?c))) (at start (not (lies ?p ?s))) (at end (holds ?c ?p))))

  (:durative-action ship
    :parameters (?c - cart ?p - parcel ?s - spot)
    :duration (= ?duration 4)
    :condition (and
      (at start (works ?c)) (at start (holds ?c ?p)) (at start (bound-for ?p ?s))
      (over all (at ?c ?s)) (at end (wanted ?p)))
    :effect (and (at start (not (holds ?c ?p))) (at end (unladen ?c)) (at end (shipped ?p)))))
