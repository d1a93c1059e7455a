; Metal can be poured only while a furnace burns, so pouring must overlap firing: no sequence of
; whole actions is a plan. A furnace has fuel for one firing, and castings leave only while the dock is open.
(define (domain foundry)
  (:requirements :strips :typing :fluents :durative-actions :timed-initial-literals)
  (:types furnace founder casting)
  (:predicates
    (fuelled ?f - furnace)
    (hot ?f - furnace)
    (free ?w - founder)
    (ordered ?c - casting)
    (moulded ?c - casting)
    (poured ?c - casting)
    (solid ?c - casting)
    (shipped ?c - casting)
    (dock-open))
  (:functions
    (burn-time ?f - furnace)
    (size ?c - casting))

  (:durative-action fire
    :parameters (?f - furnace)
    :duration (= ?duration (burn-time ?f))
    :condition (at start (fuelled ?f))
    :effect (and (at start (not (fuelled ?f)))
                 (at start (hot ?f))
                 (at end (not (hot ?f)))))

  (:durative-action mould
    :parameters (?w - founder ?c - casting)
    :duration (= ?duration 10)
    :condition (and (at start (free ?w)) (at start (ordered ?c)))
    :effect (and (at start (not (free ?w)))
                 (at start (not (ordered ?c)))
                 (at end (free ?w))
                 (at end (moulded ?c))))

  (:durative-action pour
    :parameters (?w - founder ?c - casting ?f - furnace)
    :duration (= ?duration (size ?c))
    :condition (and (at start (free ?w)) (at start (moulded ?c)) (over all (hot ?f)))
    :effect (and (at start (not (free ?w)))
                 (at start (not (moulded ?c)))
                 (at end (free ?w))
                 (at end (poured ?c))))

  (:durative-action cool
    :parameters (?c - casting)
    :duration (= ?duration (* 4 (size ?c)))
    :condition (at start (poured ?c))
    :effect (and (at start (not (poured ?c))) (at end (solid ?c))))

  (:durative-action ship
    :parameters (?w - founder ?c - casting)
    :duration (= ?duration 5)
    :condition (and (at start (free ?w)) (at start (solid ?c)) (over all (dock-open)))
    :effect (and (at start (not (free ?w)))
                 (at start (not (solid ?c)))
                 (at end (free ?w))
                 (at end (shipped ?c)))))
