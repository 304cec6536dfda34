from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.analysis.graphs import components
from runtime.config.values import reachable

NODES = "abcdefg"


@settings(derandomize=True, deadline=None)
@given(st.fixed_dictionaries({node: st.lists(st.sampled_from(NODES), max_size=3) for node in NODES}))
def test_groups_are_exactly_the_nodes_that_lead_to_each_other_and_follow_what_they_lead_to(graph):
    place = {node: index for index, group in enumerate(components(graph)) for node in group}
    for node in graph:
        onward = reachable([node], graph)
        assert {n for n in graph if place[n] == place[node]} == {n for n in onward if node in reachable([n], graph)}
        assert all(place[other] <= place[node] for other in onward)
