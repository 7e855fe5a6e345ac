"""The scorecard as a whole. Each rule is tested against a control beside its paper's claims."""

from tokenlaws_book import claims
from tokenlaws_book.build import findings


def test_every_claim_has_a_verdict_and_names_any_condition():
    table = claims.table()
    assert table.id.tolist() == [f"B{n}" for n in range(1, 11)] + [f"H{n}" for n in range(1, 6)]
    known = {"holds", "holds under conditions", "does not hold", "not testable at our scale"}
    assert set(table.verdict) <= known
    assert (table[["claim", "number", "paper", "measured", "data", "rule"]] != "").all(axis=None)
    assert (table.apart != "").equals(table.apart_verdict.isin(known))
    assert not table.measured.str.contains(r"\bnan\b").any()
    assert (table.condition != "").equals(table.verdict == "holds under conditions")


def test_the_readme_has_the_findings_of_the_records(root):
    readme = root / "README.md"
    assert findings.readme(readme) == readme.read_text(encoding="utf-8"), "make sync"
    assert 0 < findings.markdown("").count("[Chapter") <= 6
