-- The limits on arguments, which docs/limits.md lists. Each is folded into its callers' plans.

-- In bytes, which are known without reading the text.
CREATE OR REPLACE FUNCTION mpvsm_store.max_text_bytes() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 16 << 20;

-- More than any vocabulary has words.
CREATE OR REPLACE FUNCTION mpvsm_store.max_row_count() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 10000000;

CREATE OR REPLACE FUNCTION mpvsm_store.max_query_length() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 10000;

CREATE OR REPLACE FUNCTION mpvsm_store.max_widened_length() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 500;

CREATE OR REPLACE FUNCTION mpvsm_store.max_examples() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 100;

CREATE OR REPLACE FUNCTION mpvsm_store.max_example_length() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 2000;

CREATE OR REPLACE FUNCTION mpvsm_store.max_label_length() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 200;

CREATE OR REPLACE FUNCTION mpvsm_store.max_synonym_length() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 200;
