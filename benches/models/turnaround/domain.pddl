; Ground handling at an airport, in minutes. Units drive between the stands to serve
; aircraft. Fuelling must not overlap with passengers on board. A flight that is not
; pushed back within its slot pays a penalty; driving on the apron is paid by the minute.
(define (domain turnaround)
  (:requirements :typing :durative-actions :fluents :timed-initial-literals)
  (:types flight stand unit - object
          bowser cleaning-van belt-loader tug - unit)
  (:predicates
    (unit-at ?u - unit ?s - stand)
    (taxilane ?a ?b - stand)
    (ready ?u - unit)
    (on-stand ?f - flight ?s - stand)
    (inbound-pax ?f - flight)
    (cabin-empty ?f - flight)
    (cabin-clean ?f - flight)
    (boarded ?f - flight)
    (inbound-bags ?f - flight)
    (bags-loaded ?f - flight)
    (fuelled ?f - flight)
    (cleared ?f - flight) ; from the scheduled time of departure
    (in-slot ?f - flight)
    (departed ?f - flight))
  (:functions
    (apron-time ?a ?b - stand)
    (seats ?f - flight)
    (uplift ?f - flight) ; tonnes
    (late-fee ?f - flight)
    (handling-cost))

  (:durative-action reposition
    :parameters (?u - unit ?a ?b - stand)
    :duration (= ?duration (apron-time ?a ?b))
    :condition (and (at start (unit-at ?u ?a)) (at start (ready ?u)) (at start (taxilane ?a ?b)))
    :effect (and (at start (not (unit-at ?u ?a))) (at end (unit-at ?u ?b))
                 (at end (increase (handling-cost) (apron-time ?a ?b)))))

  (:durative-action disembark
    :parameters (?f - flight ?s - stand)
    :duration (= ?duration (/ (seats ?f) 20))
    :condition (and (at start (on-stand ?f ?s)) (at start (inbound-pax ?f)))
    :effect (and (at start (not (inbound-pax ?f))) (at end (cabin-empty ?f))))

  (:durative-action clean-cabin
    :parameters (?u - cleaning-van ?f - flight ?s - stand)
    :duration (= ?duration (/ (seats ?f) 10))
    :condition (and (at start (ready ?u)) (at start (unit-at ?u ?s)) (at start (on-stand ?f ?s))
                    (over all (cabin-empty ?f)))
    :effect (and (at start (not (ready ?u))) (at end (ready ?u)) (at end (cabin-clean ?f))))

  (:durative-action refuel
    :parameters (?u - bowser ?f - flight ?s - stand)
    :duration (= ?duration (+ 5 (uplift ?f)))
    :condition (and (at start (ready ?u)) (at start (unit-at ?u ?s)) (at start (on-stand ?f ?s))
                    (over all (cabin-empty ?f)))
    :effect (and (at start (not (ready ?u))) (at end (ready ?u)) (at end (fuelled ?f))))

  (:durative-action exchange-bags
    :parameters (?u - belt-loader ?f - flight ?s - stand)
    :duration (= ?duration (+ 10 (/ (seats ?f) 10)))
    :condition (and (at start (ready ?u)) (at start (unit-at ?u ?s)) (at start (on-stand ?f ?s))
                    (at start (inbound-bags ?f)))
    :effect (and (at start (not (ready ?u))) (at start (not (inbound-bags ?f)))
                 (at end (ready ?u)) (at end (bags-loaded ?f))))

  (:durative-action board
    :parameters (?f - flight)
    :duration (= ?duration (/ (seats ?f) 10))
    :condition (and (at start (cabin-empty ?f)) (at start (cabin-clean ?f)) (at start (fuelled ?f)))
    :effect (and (at start (not (cabin-empty ?f))) (at end (boarded ?f))))

  (:durative-action push-back
    :parameters (?u - tug ?f - flight ?s - stand)
    :duration (= ?duration 6)
    :condition (and (at start (ready ?u)) (at start (unit-at ?u ?s)) (at start (on-stand ?f ?s))
                    (at start (boarded ?f)) (at start (bags-loaded ?f)) (at start (cleared ?f))
                    (at start (in-slot ?f)))
    :effect (and (at start (not (ready ?u))) (at start (not (on-stand ?f ?s)))
                 (at end (ready ?u)) (at end (departed ?f))))

  (:durative-action push-back-late
    :parameters (?u - tug ?f - flight ?s - stand)
    :duration (= ?duration 6)
    :condition (and (at start (ready ?u)) (at start (unit-at ?u ?s)) (at start (on-stand ?f ?s))
                    (at start (boarded ?f)) (at start (bags-loaded ?f)) (at start (cleared ?f)))
    :effect (and (at start (not (ready ?u))) (at start (not (on-stand ?f ?s)))
                 (at end (ready ?u)) (at end (departed ?f))
                 (at end (increase (handling-cost) (late-fee ?f))))))
