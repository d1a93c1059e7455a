; The gate to the cacti was left open, and must be shut before the pump runs.
;
;   well --main-- fork --east-- terrace (beans)
;                   \---west-- rockery (cacti)
(define (problem irrigation-small)
  (:domain irrigation)
  (:objects
    well fork terrace rockery - junction
    main east west - gate
    beans cacti - bed)
  (:init
    (spring well)
    (gardener-at well)
    (channel main well fork)
    (channel east fork terrace)
    (channel west fork rockery)
    (open west)
    (beside beans terrace)
    (beside cacti rockery)
    (delicate cacti))
  (:goal (and (watered beans) (not (ruined cacti)) (sealed))))
