; A gardener walks along a network of channels, opening and closing gates.
; Where the water stands is derived: it follows every open gate from a spring.
; One run of the pump waters every bed that the water reaches, and ruins any that must stay dry.
(define (domain irrigation)
  (:requirements :adl :derived-predicates)
  (:types junction gate bed)
  (:predicates
    (spring ?j - junction)
    (channel ?g - gate ?from ?to - junction)
    (beside ?b - bed ?j - junction)
    (delicate ?b - bed)
    (gardener-at ?j - junction)
    (open ?g - gate)
    (watered ?b - bed)
    (ruined ?b - bed)
    (fed ?j - junction)
    (wet ?b - bed)
    (sealed))

  (:derived (fed ?j - junction)
    (or (spring ?j)
        (exists (?g - gate ?from - junction)
          (and (channel ?g ?from ?j) (open ?g) (fed ?from)))))

  (:derived (wet ?b - bed)
    (exists (?j - junction) (and (beside ?b ?j) (fed ?j))))

  (:derived (sealed)
    (forall (?b - bed) (not (wet ?b))))

  (:action walk
    :parameters (?from ?to - junction)
    :precondition (and (gardener-at ?from)
                       (exists (?g - gate) (or (channel ?g ?from ?to) (channel ?g ?to ?from))))
    :effect (and (not (gardener-at ?from)) (gardener-at ?to)))

  ; A gate's wheel is at its upstream end, and one turn reverses it.
  (:action turn
    :parameters (?g - gate ?from ?to - junction)
    :precondition (and (gardener-at ?from) (channel ?g ?from ?to))
    :effect (and (when (open ?g) (not (open ?g)))
                 (when (not (open ?g)) (open ?g))))

  (:action pump
    :parameters (?j - junction)
    :precondition (and (gardener-at ?j) (spring ?j))
    :effect (forall (?b - bed)
              (and (when (wet ?b) (watered ?b))
                   (when (and (wet ?b) (delicate ?b)) (ruined ?b))))))
