; One customer has a passport on file, and could send a driving licence.
(define (problem one-customer)
  (:domain casework)
  (:objects
    ada - case
    passport licence - document
    v1 v2 - policy
    routine urgent - label)
  (:init
    (on-file passport ada) (valid passport)
    (obtainable licence ada)
    (in-force v1)
    (labelled ada routine))
  (:goal (notified ada)))
