"""Corpora, models and the tables of their versions."""

from alembic import op

revision = "0001"
down_revision = None

# Words are compared as bytes: it is fastest, and no change of locale can corrupt their indexes.
CORPORA = """
CREATE TABLE mpvsm_store.character_folds (
    original text COLLATE "C" PRIMARY KEY,
    folded text COLLATE "C" NOT NULL
);

CREATE TABLE mpvsm_store.corpus_versions (
    corpus_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    is_current boolean NOT NULL DEFAULT false,
    loaded_at timestamptz,
    documents bigint,
    occurrences bigint
);
CREATE UNIQUE INDEX ON mpvsm_store.corpus_versions (name) WHERE is_current;

CREATE TABLE mpvsm_store.documents (
    corpus_id integer NOT NULL,
    length integer NOT NULL,
    document_id bigint NOT NULL,
    document text NOT NULL,
    title text,
    PRIMARY KEY (document_id, corpus_id)
) PARTITION BY LIST (corpus_id);
-- A hash index takes ids of any length.
CREATE INDEX ON mpvsm_store.documents USING hash (document);

CREATE TABLE mpvsm_store.passages (
    address bigint NOT NULL,
    document_id bigint NOT NULL,
    corpus_id integer NOT NULL,
    start_char integer NOT NULL,
    sentences_before integer NOT NULL,
    sentence_starts smallint[] NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (address, corpus_id)
) PARTITION BY LIST (corpus_id);

CREATE TABLE mpvsm_store.occurrences (
    corpus_id integer NOT NULL,
    occurrences integer NOT NULL,
    batch bigint NOT NULL,
    word text COLLATE "C" NOT NULL,
    places integer[] NOT NULL
) PARTITION BY LIST (corpus_id);
-- Places don't compress, so don't spend time trying.
ALTER TABLE mpvsm_store.occurrences ALTER places SET STORAGE EXTERNAL;
CREATE INDEX ON mpvsm_store.occurrences (word);
CREATE INDEX ON mpvsm_store.occurrences (batch);

CREATE TABLE mpvsm_store.wiki_pages (
    corpus_id integer NOT NULL,
    namespace integer NOT NULL,
    document_id bigint NOT NULL,
    title text COLLATE "C" NOT NULL,
    redirect_to text COLLATE "C",
    resolves_to text COLLATE "C",
    PRIMARY KEY (document_id, corpus_id)
) PARTITION BY LIST (corpus_id);
CREATE INDEX ON mpvsm_store.wiki_pages USING hash (title);

CREATE TABLE mpvsm_store.wiki_links (
    document_id bigint NOT NULL,
    corpus_id integer NOT NULL,
    start_char integer NOT NULL,
    end_char integer NOT NULL,
    anchor text NOT NULL,
    target text COLLATE "C" NOT NULL
) PARTITION BY LIST (corpus_id);
CREATE INDEX ON mpvsm_store.wiki_links (document_id);

CREATE TABLE mpvsm_store.wiki_categories (
    document_id bigint NOT NULL,
    corpus_id integer NOT NULL,
    category text COLLATE "C" NOT NULL
) PARTITION BY LIST (corpus_id);
CREATE INDEX ON mpvsm_store.wiki_categories (document_id);
"""

MODELS = """
CREATE TABLE mpvsm_store.model_versions (
    model_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    corpus_id integer NOT NULL REFERENCES mpvsm_store.corpus_versions,
    method text NOT NULL,
    settings jsonb NOT NULL,
    version integer,
    built_at timestamptz,
    words integer,
    senses integer,
    prototypes integer
);

CREATE TABLE mpvsm_store.model_names (
    name text PRIMARY KEY,
    model_id integer NOT NULL REFERENCES mpvsm_store.model_versions,
    previous_id integer REFERENCES mpvsm_store.model_versions,
    is_default boolean NOT NULL DEFAULT false,
    gives_way boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX ON mpvsm_store.model_names (is_default) WHERE is_default;
"""


def upgrade() -> None:
    op.execute(CORPORA)
    op.execute(MODELS)
