-- The only place that names pgvector's functions and operators. A SQL-standard body binds names
-- when it is created and is inlined when it is called, so everything built on these works under
-- any search_path, with pgvector in any schema, at no cost.

CREATE OR REPLACE FUNCTION mpvsm_store.dot(a halfvec, b halfvec) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN inner_product(a, b);

CREATE OR REPLACE FUNCTION mpvsm_store.dot(a sparsevec, b sparsevec) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN inner_product(a, b);

CREATE OR REPLACE FUNCTION mpvsm_store.dot(a vector, b vector) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN inner_product(a, b);

-- NULL, not NaN, for a zero vector.
CREATE OR REPLACE FUNCTION mpvsm_store.cosine(a vector, b vector) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 1 - nullif(cosine_distance(a, b), 'NaN');

CREATE OR REPLACE FUNCTION mpvsm_store.unit(v vector) RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN l2_normalize(v);

-- Whichever of a dense and a sparse column is set. sparsevec has no arithmetic, but a sparse model
-- has few enough dimensions to be written out in full.
CREATE OR REPLACE FUNCTION mpvsm_store.single(dense halfvec, sparse sparsevec) RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(dense::vector, sparse::vector);

CREATE OR REPLACE FUNCTION mpvsm_store.half(dense halfvec, sparse sparsevec) RETURNS halfvec
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(dense, sparse::halfvec);

CREATE OR REPLACE FUNCTION mpvsm_store.half(v vector) RETURNS halfvec
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN v::halfvec;

CREATE OR REPLACE FUNCTION mpvsm_store.sparsely(v vector) RETURNS sparsevec
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN v::sparsevec;

-- A NULL `b` leaves `a` as it is.
CREATE OR REPLACE FUNCTION mpvsm_store.times(a vector, b vector) RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(a * b, a);

-- Either may be NULL, which adds nothing.
CREATE OR REPLACE FUNCTION mpvsm_store.plus(a vector, b vector) RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(a + b, a, b);

-- pgvector has no scalar multiply.
CREATE OR REPLACE FUNCTION mpvsm_store.scaled(v vector, factor float8) RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN v * array_fill(factor::real, ARRAY[coalesce(vector_dims(v), 1)])::vector;

CREATE OR REPLACE FUNCTION mpvsm_store.scaled(dense halfvec, sparse sparsevec, factor float8)
RETURNS vector LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN factor = 1 THEN mpvsm_store.single(dense, sparse)
            ELSE mpvsm_store.single(dense, sparse) * array_fill(
                factor::real, ARRAY[vector_dims(mpvsm_store.half(dense, sparse))])::vector END;

-- A millionth of v times a factor of at most 1, for sums whose length doesn't matter. It takes a third
-- of the time of `scaled`: v gets one more dimension that dwarfs the others, and is normalised.
CREATE OR REPLACE FUNCTION mpvsm_store.shrunk(v halfvec, factor real) RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN subvector(l2_normalize(v::vector || ARRAY[1e6::real / factor]::vector), 1, vector_dims(v));

-- In single precision: a sum of halfvecs would round at every step.
CREATE OR REPLACE AGGREGATE mpvsm_store.total(vector) (
    SFUNC = vector_add, STYPE = vector, PARALLEL = SAFE
);

-- Rounding to half precision can take a cosine just past 1. Unlike least(), this keeps a NULL.
CREATE OR REPLACE FUNCTION mpvsm_store.score(cosine float8) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN float8larger(-1, float8smaller(1, cosine))::real;
