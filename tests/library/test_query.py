import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotag import CotagError
from cotag.library.search.query import And, Not, Or, SearchTerm, parse


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("salt and pepper (1969)", "salt and pepper (1969)"),
        ('"a dog"', "a dog"),
        ("beach AND dog NOT person", And(("beach", "dog", Not("person")))),
        ("a b OR c AND d", Or(("a b", And(("c", "d"))))),
        ("NOT (a OR b)", Not(Or(("a", "b")))),
        ('"DO NOT ENTER" AND sign', And(("DO NOT ENTER", "sign"))),
        ("ANDORRA", "ANDORRA"),
    ],
)
def test_trees(text, tree):
    assert plain(parse(text)) == tree


def plain(tree):
    """With each term as its text."""
    if isinstance(tree, SearchTerm):
        return tree.text
    return (
        Not(plain(tree.operand))
        if isinstance(tree, Not)
        else type(tree)(tuple(map(plain, tree.operands)))
    )


def said(text, quoted=False):
    return SearchTerm(text, "said", quoted)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("Said: climate change", said("climate change")),
        ("said:“a b” AND shows:c", And((said("a b", True), SearchTerm("c", "shows")))),
        ('said:"a b" c', And((said("a b", True), SearchTerm("c")))),
        ("dog said:a NOT said:b", And((SearchTerm("dog"), said("a"), Not(said("b"))))),
        ("said:(a OR text:b)", Or((said("a"), SearchTerm("b", "text")))),
        ('"said:a"', SearchTerm("said:a", None, True)),
        ("context: 4:3", SearchTerm("context: 4:3")),
        (" ", None),
    ],
)
def test_prefixes(text, tree):
    assert parse(text) == tree


@pytest.mark.parametrize(
    "text",
    [
        "AND",
        "said:",
        "a AND",
        "(a OR b",
        "a OR b)",
        "NOT " * 99 + "a",
        "a OR " * 99 + "a",
        "a" * 2001,
    ],
)
def test_faults_are_named(text):
    with pytest.raises(CotagError, match="query"):
        parse(text)


def written(tree):
    if isinstance(tree, str):
        return tree
    if isinstance(tree, Not):
        return f"(NOT {written(tree.operand)})"
    return "(" + f" {type(tree).__name__.upper()} ".join(map(written, tree.operands)) + ")"


@given(
    st.recursive(
        st.sampled_from(["dog", "red car"]),
        lambda trees: (
            trees.map(Not) | st.tuples(trees, trees).map(And) | st.tuples(trees, trees).map(Or)
        ),
        max_leaves=8,
    )
)
def test_a_written_tree_reads_back(tree):
    assert plain(parse(written(tree))) == tree


@given(
    st.lists(
        st.sampled_from(["AND", "OR", "NOT", "said:", "(", ")", '"', " ", "\udc80"]) | st.text()
    )
)
def test_any_text_parses_or_is_refused(pieces):
    try:
        tree = parse(" ".join(pieces))
    except CotagError as error:
        assert "query" in str(error)
    else:
        assert isinstance(tree, SearchTerm | And | Or | Not | None)
