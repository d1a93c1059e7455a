; Two porters and four samples. Chemistry shuts for a break, and pathology opens late.
(define (problem porters-small)
  (:domain porters)
  (:objects
    east1 east2 west1 west2 chemistry pathology - room
    porter1 porter2 - porter
    sample1 sample2 sample3 sample4 - sample)
  (:init
    (corridor east1 east2) (corridor east2 east1) (= (minutes east1 east2) 3) (= (minutes east2 east1) 3)
    (corridor west1 west2) (corridor west2 west1) (= (minutes west1 west2) 6) (= (minutes west2 west1) 6)
    (corridor east1 west1) (corridor west1 east1) (= (minutes east1 west1) 2) (= (minutes west1 east1) 2)
    (corridor east2 west2) (corridor west2 east2) (= (minutes east2 west2) 4) (= (minutes west2 east2) 4)
    (corridor chemistry east1) (corridor east1 chemistry) (= (minutes chemistry east1) 2) (= (minutes east1 chemistry) 2)
    (corridor chemistry west1) (corridor west1 chemistry) (= (minutes chemistry west1) 5) (= (minutes west1 chemistry) 5)
    (corridor pathology east2) (corridor east2 pathology) (= (minutes pathology east2) 5) (= (minutes east2 pathology) 5)
    (corridor pathology west2) (corridor west2 pathology) (= (minutes pathology west2) 5) (= (minutes west2 pathology) 5)
    (stands porter1 west2) (free porter1)
    (stands porter2 east2) (free porter2)
    (open chemistry) (at 16 (not (open chemistry))) (at 21 (open chemistry))
    (at 15 (open pathology)) (at 80 (not (open pathology)))
    (lies sample1 east1) (fresh sample1) (at 58 (not (fresh sample1)))
    (lies sample2 east1) (fresh sample2) (at 50 (not (fresh sample2)))
    (lies sample3 west2) (fresh sample3) (at 20 (not (fresh sample3)))
    (lies sample4 west2) (fresh sample4) (at 40 (not (fresh sample4))))
  (:goal (and
    (received sample1 chemistry)
    (received sample2 chemistry)
    (received sample3 pathology)
    (received sample4 chemistry)))
  (:metric minimize (total-time)))
