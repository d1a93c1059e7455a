; A customer's case: check who they are, screen them, assess their eligibility, and write to them.
; Every judgement is made under one version of the policy, and counts only while that version is in force.
(define (domain casework)
  (:requirements :strips :typing)
  (:types case document policy label)
  (:predicates
    (on-file ?document - document ?case - case)
    (obtainable ?document - document ?case - case)
    (valid ?document - document)
    (in-force ?policy - policy)
    (labelled ?case - case ?label - label)
    (identified ?case - case)
    (screened ?case - case ?policy - policy)
    (assessed ?case - case ?policy - policy)
    (drafted ?case - case ?policy - policy)
    (notified ?case - case))

  (:action relabel
    :parameters (?case - case ?old ?new - label)
    :precondition (labelled ?case ?old)
    :effect (and (not (labelled ?case ?old)) (labelled ?case ?new)))

  (:action request-document
    :parameters (?case - case ?document - document)
    :precondition (obtainable ?document ?case)
    :effect (and (on-file ?document ?case) (valid ?document)))

  (:action check-identity
    :parameters (?case - case ?document - document)
    :precondition (and (on-file ?document ?case) (valid ?document))
    :effect (identified ?case))

  (:action screen
    :parameters (?case - case ?policy - policy)
    :precondition (and (identified ?case) (in-force ?policy))
    :effect (screened ?case ?policy))

  (:action assess-eligibility
    :parameters (?case - case ?policy - policy)
    :precondition (and (screened ?case ?policy) (in-force ?policy))
    :effect (assessed ?case ?policy))

  (:action draft-letter
    :parameters (?case - case ?policy - policy)
    :precondition (and (assessed ?case ?policy) (in-force ?policy))
    :effect (drafted ?case ?policy))

  (:action send-letter
    :parameters (?case - case ?policy - policy)
    :precondition (and (drafted ?case ?policy) (in-force ?policy))
    :effect (notified ?case)))
