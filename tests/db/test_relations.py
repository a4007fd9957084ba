from wordstill.db.relations import PROPERTIES, Relation


def test_sql_has_the_same_table_of_relations(store):
    rows = store.connection.execute("SELECT * FROM wordstill.relation_properties()").fetchall()
    assert rows == [(relation, *PROPERTIES[relation][:4]) for relation in Relation]


def test_a_relation_is_its_inverses_inverse_and_means_the_same_both_ways():
    for relation, own in PROPERTIES.items():
        other = PROPERTIES[own.inverse]
        assert (other.inverse, other.means_the_same, other.least_confidence) == (
            relation,
            own.means_the_same,
            own.least_confidence,
        )
