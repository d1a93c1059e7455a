; A courier drives a van along roads and carries parcels.
; Roads cost their length and handling a parcel costs 1, so the cheapest plan is not always the shortest.
(define (domain courier)
  (:requirements :strips :typing :action-costs)
  (:types
    place movable - object
    van parcel - movable)
  (:predicates
    (road ?from ?to - place)    ; one way: a two-way road is two facts
    (at ?thing - movable ?place - place)
    (in ?parcel - parcel ?van - van))
  (:functions
    (distance ?from ?to - place) - number
    (total-cost) - number)

  (:action drive
    :parameters (?van - van ?from ?to - place)
    :precondition (and (at ?van ?from) (road ?from ?to))
    :effect (and (not (at ?van ?from))
                 (at ?van ?to)
                 (increase (total-cost) (distance ?from ?to))))

  (:action load
    :parameters (?parcel - parcel ?van - van ?place - place)
    :precondition (and (at ?van ?place) (at ?parcel ?place))
    :effect (and (not (at ?parcel ?place))
                 (in ?parcel ?van)
                 (increase (total-cost) 1)))

  (:action unload
    :parameters (?parcel - parcel ?van - van ?place - place)
    :precondition (and (at ?van ?place) (in ?parcel ?van))
    :effect (and (not (in ?parcel ?van))
                 (at ?parcel ?place)
                 (increase (total-cost) 1))))
