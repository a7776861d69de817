"""Corpora, models and the tables of their versions."""

import sqlalchemy as sa
from alembic import op

from mpvsm_db.algorithms.tokens import character_folds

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
    settings jsonb,
    version integer,
    built_at timestamptz,
    words integer,
    senses integer,
    prototypes integer,
    min_count integer,
    candidates integer,
    stored_synonyms integer,
    cosine_weights boolean,
    distance_weights real[],
    synonym_scale vector,
    related_scale vector,
    in_context_scale vector
);

CREATE TABLE mpvsm_store.model_names (
    name text PRIMARY KEY,
    model_id integer NOT NULL REFERENCES mpvsm_store.model_versions,
    previous_id integer REFERENCES mpvsm_store.model_versions,
    is_default boolean NOT NULL DEFAULT false,
    gives_way boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX ON mpvsm_store.model_names (is_default) WHERE is_default;

CREATE TABLE mpvsm_store.words (
    model_id integer NOT NULL,
    word_id integer NOT NULL,
    occurrences bigint NOT NULL,
    family integer NOT NULL,
    senses integer NOT NULL,
    prior real NOT NULL,
    ambiguity real NOT NULL,
    mean_length real NOT NULL,
    word text COLLATE "C" NOT NULL,
    forms text[] COLLATE "C" NOT NULL,
    vector halfvec,
    as_synonym halfvec,
    sparse_as_synonym sparsevec,
    sparse sparsevec,
    PRIMARY KEY (word, model_id)
) PARTITION BY LIST (model_id);
CREATE INDEX ON mpvsm_store.words (word_id);

CREATE TABLE mpvsm_store.senses (
    sense_id bigint NOT NULL,
    occurrences bigint NOT NULL,
    model_id integer NOT NULL,
    rank integer NOT NULL,
    share real NOT NULL,
    word text COLLATE "C" NOT NULL,
    label text NOT NULL,
    concept text,
    keywords text[] NOT NULL,
    synonyms text[] NOT NULL,
    synonym_scores real[] NOT NULL,
    features text[] NOT NULL,
    examples bigint[] NOT NULL,
    PRIMARY KEY (sense_id, model_id)
) PARTITION BY LIST (model_id);
CREATE INDEX ON mpvsm_store.senses (word);

CREATE TABLE mpvsm_store.prototypes (
    prototype_id bigint NOT NULL,
    sense_id bigint NOT NULL,
    occurrences bigint NOT NULL,
    model_id integer NOT NULL,
    share real NOT NULL,
    concentration real NOT NULL,
    word text COLLATE "C" NOT NULL,
    centroid halfvec,
    candidate_scores vector,
    dense halfvec,
    sparse sparsevec,
    CONSTRAINT has_one_vector CHECK (num_nonnulls(dense, sparse) = 1)
) PARTITION BY LIST (model_id);
CREATE INDEX ON mpvsm_store.prototypes (word);

CREATE TABLE mpvsm_store.synonym_candidates (
    model_id integer NOT NULL,
    word text COLLATE "C" NOT NULL,
    candidates text[] NOT NULL,
    scores real[] NOT NULL,
    sense_ids bigint[] NOT NULL,
    PRIMARY KEY (word, model_id)
) PARTITION BY LIST (model_id);

CREATE TABLE mpvsm_store.context_words (
    model_id integer NOT NULL,
    "offset" integer NOT NULL,
    word text COLLATE "C" NOT NULL,
    vector halfvec,
    sparse sparsevec,
    PRIMARY KEY (word, "offset", model_id)
) PARTITION BY LIST (model_id);

COMMENT ON COLUMN mpvsm_store.model_versions.candidates
    IS 'Near-synonyms are drawn from the words whose word_id is below this.';
COMMENT ON COLUMN mpvsm_store.model_versions.stored_synonyms
    IS 'Requests for up to this many near-synonyms are answered from synonym_candidates.';
COMMENT ON COLUMN mpvsm_store.words.word_id IS 'The rank by frequency, from 0.';
COMMENT ON COLUMN mpvsm_store.words.family IS 'The word_id of its commonest inflection.';
COMMENT ON COLUMN mpvsm_store.words.prior IS 'Added to its score as a near-synonym.';
COMMENT ON COLUMN mpvsm_store.words.vector
    IS 'The direction of the mean of its prototypes. Sparse models have this in sparse.';
COMMENT ON COLUMN mpvsm_store.words.as_synonym
    IS 'What it is ranked by as a near-synonym, where that differs from vector.';
COMMENT ON COLUMN mpvsm_store.senses.features IS 'Its context words, best first.';
COMMENT ON COLUMN mpvsm_store.senses.examples IS 'Locations in the corpus, most typical first.';
COMMENT ON COLUMN mpvsm_store.prototypes.candidate_scores
    IS 'Its score for each of the synonym_candidates of its word.';
COMMENT ON COLUMN mpvsm_store.context_words."offset"
    IS 'Where the word must stand, counted from the target; 0 for anywhere in the window.';
"""


def upgrade() -> None:
    op.execute(CORPORA)
    op.execute(MODELS)
    op.bulk_insert(
        sa.table(
            "character_folds", sa.column("original"), sa.column("folded"), schema="mpvsm_store"
        ),
        [
            {"original": original, "folded": folded}
            for original, folded in character_folds().items()
        ],
    )
