import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from support import column
from wordstill import db


class Base(DeclarativeBase):
    pass


class Product(Base):
    __tablename__ = "product"
    id: Mapped[int] = mapped_column(primary_key=True)
    category: Mapped[str]


def test_a_search_by_cosine_joins_the_users_own_model(store):
    db.add_space(store, "toy", {"hawk": [1, 0], "falcon": [4, 3], "spoon": [0, 1]})
    vectors = db.views.word_vectors
    Base.metadata.create_all(engine := db.engine(store))
    with Session(engine) as session:
        session.add_all(Product(category=word) for word in ["spoon", "falcon", "other"])
        distance = vectors.c.embedding.cosine_distance([1, 0])
        joined = sa.select(Product.category, distance, vectors.c.embedding).join(
            vectors, vectors.c.word == Product.category
        )
        found = session.execute(joined.where(vectors.c.space == "toy").order_by(distance))
        assert [(word, round(away, 3), vector) for word, away, vector in found] == [
            ("falcon", 0.2, [4, 3]),
            ("spoon", 1, [0, 1]),
        ]
        session.rollback()
        assert session.scalar(sa.select(sa.func.count(Product.id))) == 0
    engine.dispose()


def test_plain_sql_gives_vectors_as_arrays(store):
    db.add_space(store, "toy", {"hawk": [1, 0.5], "spoon": [0, -2]})
    engine = db.engine(store)
    with engine.connect() as connection:
        plain = "SELECT embedding, embedding::vector, NULL::vector FROM wordstill.word_vectors ORDER BY word"
        halves, wholes, absent = zip(*connection.exec_driver_sql(plain), strict=True)  # As pandas runs it.
    engine.dispose()
    assert {type(vector) for vector in halves + wholes} == {np.ndarray} and absent == (None, None)
    assert np.stack(halves).tolist() == np.stack(wholes).tolist() == [[1, 0.5], [0, -2]]


def test_every_view_has_a_table_with_its_columns_and_types(store):
    engine = db.engine(store)
    declared = {
        table.name: [f"{one.name} {one.type.compile(engine.dialect)}".lower() for one in table.columns]
        for table in db.views.metadata.tables.values()
    }
    listed = (
        "SELECT attname || ' ' || format_type(atttypid, NULL) FROM pg_attribute "
        "WHERE attrelid = %s::regclass ORDER BY attnum"
    )
    views = column(store, "SELECT viewname FROM pg_views WHERE schemaname = 'wordstill'")
    assert declared == {view: column(store, listed, f"wordstill.{view}") for view in views}
