//! What the reader accepts, what it takes that to mean, and what it says of the rest.

use replan::{Diagnostic, Error, Problem, Severity, Source};

/// A domain and a problem, each with room for more sections.
fn parse(in_domain: &str, in_problem: &str) -> Result<Problem, Error> {
    let domain = format!(
        "(define (domain d) (:requirements :adl :fluents :derived-predicates :duration-inequalities :timed-initial-literals)
         (:types van crate - thing place) (:constants home - place)
         (:predicates (at ?t - thing ?p - place) (p) (q) (r ?x)) (:functions (fuel ?v - van) (f) (total-cost))
         {in_domain})"
    );
    let goal = if in_problem.contains(":goal") { "" } else { "(:goal (and))" };
    let problem =
        format!("(define (problem one) (:domain d) (:objects v - van c - crate shop - place) {in_problem} {goal})");
    Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem))
}

fn domain(text: &str) -> Result<Problem, Error> {
    Problem::new(&Source::new("domain", text))
}

fn errors(result: Result<Problem, Error>) -> Vec<Diagnostic> {
    let Err(Error::Input(found)) = result else { panic!("expected an input error") };
    found.into_iter().filter(|found| found.severity == Severity::Error).collect()
}

#[track_caller]
fn assert_only(found: &[Diagnostic], mention: &str) {
    let matches =
        |only: &Diagnostic| format!("{} {:?}", only.message, only.help).contains(mention) && only.location.is_some();
    assert!(matches!(found, [only] if matches(only)), "wanted only {mention:?}, got {found:#?}");
}

/// The printed domain and problem, on one line.
fn meaning(problem: &Problem) -> String {
    (problem.domain_pddl() + &problem.problem_pddl()).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn durative(duration: &str, condition: &str, effect: &str) -> String {
    format!("(:durative-action a :duration {duration} :condition {condition} :effect {effect})")
}

#[test]
fn spellings_mean_what_they_should() {
    let lasting = |condition, effect| durative("(= ?duration 1)", condition, effect);
    let cases: &[(&str, &str, &str)] = &[
        ("", "(:goal (imply (p) (q)))", "(or (not (p)) (q))"),
        ("", "(:goal (and (= v c) (= f 1) (= f f)))", "(= v c) (= (f) 1) (= (f) (f))"),
        ("", "(:goal (> (- f) (- 9 1 2)))", "(> (- 0 (f)) (- (- 9 1) 2))"),
        ("", "(:init (= f -1.5E2) (= (fuel v) (/ 1 4)))", "(= (f) -150) (= (fuel v) 0.25) (= (total-cost) 0)"),
        (
            "",
            "(:init (at 9 (not (p))) (at v home) (not (q)) (at 2.0 (= (f) 3)))",
            "(:init (at v home) (= (total-cost) 0) (at 2 (= (f) 3)) (at 9 (not (p))))",
        ),
        ("", "(:metric maximize total-time)", "(:metric maximize (total-time))"),
        ("", "(:objects ÉCOLE -place)", "shop école - place"),
        (
            "(:action a :effect (at?t?p) :parameters (?t - (either van crate)?p - place))",
            "",
            "(?t - (either van crate) ?p - place) :precondition (and) :effect (and (at ?t ?p))",
        ),
        (
            "(:predicates (assign ?a ?b)) (:action a :effect (and (assign home home) (assign (f) 1)))",
            "",
            "(assign home home) (assign (f) 1)",
        ),
        (
            "(:action a :parameters (?x) :effect (when (r ?x) (and (p) (forall (?x) (when (q) (r ?x))))))",
            "",
            "(when (r ?x) (p)) (forall (?x-2 - object) (when (and (r ?x) (q)) (r ?x-2)))",
        ),
        (
            &lasting("(forall (?x) (and (at end (r ?x)) (at start (not (r ?x)))))", "()"),
            "",
            "(and (at start (forall (?x - object) (and (not (r ?x))))) (at end (forall (?x - object) (and (r ?x)))))",
        ),
        (
            &lasting("()", "(when (and (at end (q)) (over all (p)) (at start (q))) (at end (increase (f) ?duration)))"),
            "",
            "(when (and (at start (q)) (over all (p)) (at end (q))) (at end (increase (f) ?duration)))",
        ),
        (&lasting("()", "(at end (when (p) (q)))"), "", "(when (at end (p)) (at end (q)))"),
        (
            &durative(
                "(and (at start (>= ?duration f)) (at end (<= ?duration 9)) (at end (<= ?duration f)))",
                "()",
                "()",
            ),
            "",
            "(and (>= ?duration (f)) (<= ?duration 9)) :condition (and (at end (<= ?duration (f))))",
        ),
        ("(:derived (p) (not (q))) (:derived (q) (r home))", "", "(:derived (q) (r home)) (:derived (p) (not (q)))"),
    ];
    for (in_domain, in_problem, expected) in cases {
        let problem = parse(in_domain, in_problem).unwrap();
        assert!(meaning(&problem).contains(expected), "wanted {expected} in {}", meaning(&problem));
        assert_eq!(problem.warnings(), []);
    }
}

#[test]
fn mistakes_get_one_error_each() {
    let lasting = |condition, effect| durative("(= ?duration 1)", condition, effect);
    let in_domain: &[(&str, &str)] = &[
        ("(:action a :parameters (?van) :effect (r ?vam))", "did you mean `?van`"),
        ("(:action a :parameters (?x ?x))", "`?x` is declared twice"),
        ("(:action a :parameters (?t - thing ?p - place) :effect (at ?p ?t))", "argument 1 of `at`"),
        ("(:action a :parameters (?t - vam) :effect (at ?t home))", "did you mean `van`"),
        ("(:action a :precondition (and (exists (?x) (r ?x)) (r ?x)))", "unknown variable `?x`"),
        ("(:action a :efect (p))", "did you mean `:effect`"),
        ("(:action a :effect (or (p) (q)))", "`or` is a condition"),
        ("(:action a :effect (increase (p) 1))", "`p` is a predicate"),
        ("(:action a :effect (increase (f) ?duration))", "only in a `:durative-action`"),
        ("(:action a :precondition (at start (p)))", "only in a `:durative-action`"),
        ("(:action a :precondition (< (total-time) 1))", "only in a `:metric`"),
        ("(:action a) (:action A)", "defined twice"),
        ("(:acton a)", "did you mean `:action`"),
        ("(:predicates (p ?x))", "different parameters"),
        ("(:types a - b b - a)", "its own supertype"),
        ("(:derived (p) (not (q))) (:derived (q) (p))", "cannot be stratified"),
        ("(:derived (p) (imply (p) (q)))", "cannot be stratified"),
        ("(:derived (p) (q)) (:action a :effect (not (p)))", "derived predicate"),
        ("(:durative-action a :effect (at end (p)))", "no `:duration`"),
        (&lasting("()", "(p)"), "`at start` or `at end`"),
        (&lasting("()", "(when (at end (q)) (at start (p)))"), "cannot depend on"),
        (&durative("5", "()", "()"), "expected a duration"),
        ("(:action a :precondition (and (p) :effect (q))", "`(and` is not closed"),
        ("(:action a :effect (q) (:action b)", "`(:action` is not closed: a `)` is missing before `:action`"),
        ("(:action a :precondition (p)) :effect (q))", "a `)` too many before `:effect`"),
    ];
    in_domain.iter().for_each(|(text, mention)| assert_only(&errors(parse(text, "")), mention));
    let in_problem = [
        ("(:init (at v shp))", "did you mean `shop`"),
        ("(:init (p) (not (p)))", "both true and false"),
        ("(:init (= (f) 1) (= (f) 2))", "two initial values"),
        ("(:init (at 1 (= (f) 1)) (at 1 (= (f) 2)))", "two values at time 1"),
        ("(:init (= (f) 1e999))", "not a finite number"),
        ("(:init (= (f) nan))", "expected a number"),
        ("(:init (= (f) 1,5))", "expected a number"),
        ("(:init (at -1 (p)))", "before the start"),
        ("(:objects a, b)", "the name of an object"),
        ("(:goal (p) (q))", "more than one formula"),
        ("(:goal (p)) (:goal (q))", "more than one `:goal`"),
        ("(:metric minimise (f))", "did you mean `minimize`"),
    ];
    in_problem.iter().for_each(|(text, mention)| assert_only(&errors(parse("", text)), mention));
    assert_only(&errors(parse("(:derived (p) (q))", "(:init (p))")), "derived predicate");
}

#[test]
fn unsupported_features_are_refused_by_name() {
    let cases = [
        ("", "(:goal (preference soon (p)))", "preferences"),
        ("", "(:metric minimize (is-violated soon))", "preferences"),
        ("", "(:constraints (always (p)))", "trajectory constraints"),
        ("(:process leak)", "", "processes"),
        ("(:event burst)", "", "events"),
        (&durative("(= ?duration 1)", "()", "(increase (f) (* #t 2))"), "", "continuous effects"),
        ("(:functions (spot ?v) - place)", "", "object fluents"),
        ("(:method deliver)", "", "HTN"),
        ("(:action a :effect (oneof (p) (q)))", "", "uncertain effects"),
    ];
    for (in_domain, in_problem, feature) in cases {
        let found = errors(parse(in_domain, in_problem));
        assert_only(&found, feature);
        assert_only(&found, "not supported");
    }
}

#[test]
fn oddities_with_one_reading_are_warnings() {
    let cases = [
        ("", "(:init (= (wear v) 0) (= (wear c) 0))", "no function `wear`"),
        ("", "(:objects home - place)", "already a constant"),
        ("", "(:objects c - van) (:init (= (fuel c) 1))", "several types"),
        ("(:action a :effect (r shop))", "", "not a constant of the domain"),
        ("(:requirements :typeing)", "", "did you mean `:typing`"),
    ];
    for (in_domain, in_problem, mention) in cases {
        assert_only(parse(in_domain, in_problem).unwrap().warnings(), mention);
    }
    let unflagged = domain("(define (domain d) (:predicates (p)) (:action a :precondition (and (not (p)) (not (p)))))");
    assert_only(unflagged.unwrap().warnings(), ":negative-preconditions");
}

#[test]
fn a_problem_may_be_a_bare_title() {
    let void = Source::new("problem", "(define (problem void) (:domain plansys2))");
    let problem = Problem::parse(&Source::new("domain", "(define (domain d))"), &void).unwrap();
    assert_eq!((problem.goal().as_str(), problem.warnings().len()), ("(and)", 2));
}

#[test]
fn several_mistakes_are_reported_in_order_and_capped() {
    let found = errors(parse("(:action a :precondition (one) :effect (two))", "(:init (three))"));
    let messages: Vec<_> = found.iter().map(|found| found.message.trim_start_matches("unknown predicate ")).collect();
    assert_eq!(messages, ["`one`", "`two`", "`three`"]);
    let many: String = (0..10_000).map(|n| format!("(r x{n})")).collect();
    assert_eq!(errors(parse("", &format!("(:init {many})"))).len(), 26);
}

#[test]
fn features_are_those_in_use() {
    let costs =
        parse("(:action a :effect (increase (total-cost) (f)))", "(:metric minimize (total-cost))").unwrap().features();
    assert!(costs.typing && costs.action_costs && !costs.numeric_fluents && !costs.negation && !costs.durative_actions);
    let rich =
        parse("(:action a :effect (when (< (f) 1) (p)))", "(:goal (not (exists (?x) (r ?x))))").unwrap().features();
    assert!(rich.numeric_fluents && rich.conditional_effects && rich.quantifiers && rich.negation && !rich.equality);
}

#[test]
fn lints_name_what_is_impossible() {
    let cases = [
        ("(:action a :precondition (p) :effect (q))", "", "`a` can never apply: `(p)` is false"),
        ("(:action a :precondition (and (p) (not (p))))", "(:init (p))", "both true and false"),
        ("(:action a :precondition (> (f) 0))", "", "`f` has no initial value"),
        ("(:types boat) (:action a :parameters (?b - boat))", "", "no object of type `boat`"),
        (
            "(:action a :parameters (?v - van) :effect (at ?v shop))",
            "(:goal (at c shop))",
            "goal can never hold: `(at c shop)`",
        ),
        (
            "(:action a :parameters (?t - thing) :precondition (and (r ?t) (at ?t home)))",
            "(:init (r v) (at c home))",
            "never apply",
        ),
        ("", "(:init (at v home) (at c shop)) (:goal (at v shop))", "nothing adds it"),
        ("", "(:init (p)) (:goal (not (p)))", "nothing deletes it"),
        ("(:derived (p) (q))", "(:goal (p))", "no rule can derive it"),
        ("(:action a :parameters (?x) :effect (at ?x home))", "", "may be any `object`"),
    ];
    for (in_domain, in_problem, mention) in cases {
        assert_only(&parse(in_domain, in_problem).unwrap().lint(), mention);
    }
}

#[test]
fn lints_raise_no_false_alarms() {
    let cases = [
        ("(:action b :precondition (p) :effect (q)) (:action a :effect (p))", "(:goal (q))"),
        ("(:action a :precondition (p) :effect (q))", "(:init (at 5 (p))) (:goal (q))"),
        ("(:action a :precondition (> (f) 0)) (:action b :effect (assign (f) 1))", ""),
        ("(:derived (p) (not (q)))", "(:goal (p))"),
        ("(:types boat)", "(:goal (and (forall (?b - boat) (r ?b)) (or (p) (not (p)))))"),
        (&durative("(= ?duration 1)", "(over all (p))", "(and (at start (p)) (at end (q)))"), "(:goal (q))"),
    ];
    for (in_domain, in_problem) in cases {
        assert_eq!(parse(in_domain, in_problem).unwrap().lint(), []);
    }
}

#[test]
fn nesting_is_limited_and_safe_up_to_the_limit() {
    let nested = |open: &str, core: &str, depth| [open.repeat(depth), core.to_owned(), ")".repeat(depth)].concat();
    let action = move |depth| {
        let (condition, effect) = (nested("(imply (p) ", "(q)", depth), nested("(forall (?x) ", "(q)", depth));
        format!("(:action a :precondition {condition} :effect {effect})")
    };
    let on_small_stack = std::thread::Builder::new().stack_size(2 << 20).spawn(move || {
        let mut deepest = parse(&action(253), &format!("(:metric minimize {})", nested("(+ 1 ", "(f)", 253))).unwrap();
        deepest.remove_object("v").unwrap();
        assert!(deepest.lint().is_empty() && meaning(&deepest.clone()).contains("?x-253"));
    });
    on_small_stack.unwrap().join().unwrap();
    assert_only(&errors(parse(&action(254), "")), "limit of 256");
    assert_only(&errors(domain(&"(".repeat(1_000_000))), "limit of 256");
}

#[test]
fn what_would_grow_faster_than_the_file_is_limited() {
    let each = |count, spell: fn(usize) -> String| (0..count).map(spell).collect::<String>();
    let parameters = format!("(:action a :parameters ({}))", each(1001, |n| format!("?x{n} ")));
    assert_only(&errors(parse(&parameters, "")), "limit of 1000");
    let chain = format!("(:types {})", each(50_000, |n| format!("t{n} - t{} ", n + 1)));
    assert_only(&errors(parse(&chain, "")), "limit of 1000");
    let (guard, inner) = (" ".repeat(1 << 20), "(when (p) (q))".repeat(33));
    let repeated = errors(parse(&format!("(:action a :effect (when (p{guard}) (and {inner})))"), ""));
    assert!(repeated[0].message.contains("limit of 32 MiB"));
}
