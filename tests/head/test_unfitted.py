import n2b_edge


def test_a_directed_tree_has_nothing_to_fit_on_and_still_knows_who_calls_whom():
    calls = [(f"pc{number}", f"printer{number % 2}") for number in range(10)]
    model = n2b_edge.train(calls, directed=True, bipartite=False)
    assert model.file.head.default_quality is None
    for codes_only in (False, True):
        for pc, printer in (("pc3", "printer0"), ("pc3", "printer1")):
            assert model.logits(*map(model.index, (pc, printer)), codes_only=codes_only) > model.logits(
                *map(model.index, (printer, pc)), codes_only=codes_only
            )
