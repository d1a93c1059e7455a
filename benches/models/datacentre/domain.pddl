; A round of firmware upgrades. A host is upgraded while it runs nothing. Virtual machines
; migrate live inside their cluster, at a cost that grows with their memory, or are shut
; down for a while, at the price of the outage. Two replicas never share a host.
(define (domain datacentre)
  (:requirements :adl :fluents)
  (:types host vm cluster)
  (:predicates
    (member ?h - host ?c - cluster)
    (tenant ?v - vm ?c - cluster)
    (runs-on ?v - vm ?h - host)
    (stopped-on ?v - vm ?h - host)
    (running ?v - vm)
    (may-stop ?v - vm)
    (replica-of ?v ?w - vm)
    (upgraded ?h - host))
  (:functions
    (memory ?v - vm)
    (cores ?v - vm)
    (outage-price ?v - vm)
    (free-memory ?h - host)
    (free-cores ?h - host)
    (guests ?h - host)
    (total-cost))

  (:action migrate
    :parameters (?v - vm ?from ?to - host ?c - cluster)
    :precondition (and (runs-on ?v ?from) (tenant ?v ?c) (member ?from ?c) (member ?to ?c) (not (= ?from ?to))
                       (>= (free-memory ?to) (memory ?v)) (>= (free-cores ?to) (cores ?v))
                       (not (exists (?w - vm)
                         (and (replica-of ?v ?w) (or (runs-on ?w ?to) (stopped-on ?w ?to))))))
    :effect (and (not (runs-on ?v ?from)) (runs-on ?v ?to)
                 (increase (free-memory ?from) (memory ?v)) (decrease (free-memory ?to) (memory ?v))
                 (increase (free-cores ?from) (cores ?v)) (decrease (free-cores ?to) (cores ?v))
                 (decrease (guests ?from) 1) (increase (guests ?to) 1)
                 (increase (total-cost) (+ 4 (memory ?v)))))

  ; A stopped machine keeps its reservation on the host.
  (:action shut-down
    :parameters (?v - vm ?h - host)
    :precondition (and (runs-on ?v ?h) (may-stop ?v))
    :effect (and (not (runs-on ?v ?h)) (not (running ?v)) (stopped-on ?v ?h)
                 (decrease (guests ?h) 1) (increase (total-cost) (outage-price ?v))))

  (:action start-up
    :parameters (?v - vm ?h - host)
    :precondition (and (stopped-on ?v ?h))
    :effect (and (not (stopped-on ?v ?h)) (running ?v) (runs-on ?v ?h) (increase (guests ?h) 1)))

  (:action upgrade
    :parameters (?h - host)
    :precondition (and (not (upgraded ?h)) (= (guests ?h) 0))
    :effect (and (upgraded ?h) (increase (total-cost) 5))))
