-- Each case gives the same schema and rows, or the same error class, with Skiff on and off.
-- A statement ends with ';' at the end of a line. The last is the query; those before it are set-up, run to
-- completion in order. Start from an empty warehouse, and undo each SET after its case.
-- A route is 'local', 'fails' (a data error, so a fallback), 'fails under ANSI' (and is local without it),
-- 'fails under ANSI, else falls back', 'spark: <reason code>' or 'fallback: <reason code>'.

-- case: float-group-by-nan-and-zeros
-- route: local
CREATE TABLE float_group_by_nan_and_zeros_a USING parquet AS
  SELECT double(x) AS x FROM VALUES ('-0.0'), ('NaN'), ('0.0'), (NULL), ('NaN'), ('-0.0'), ('2.5') AS t(x);
SELECT string(x) AS k, count(*) AS n FROM float_group_by_nan_and_zeros_a GROUP BY x ORDER BY k;

-- case: float-sort-nan-infinity-zeros
-- route: local
CREATE TABLE float_sort_nan_infinity_zeros_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, float(x) AS x FROM VALUES (1, '0.0'), (2, 'NaN'), (3, '-0.0'), (4, NULL), (5, 'Infinity'), (6, '0.0'), (7, '-Infinity') AS t(id, x);
SELECT id, string(x) AS s FROM float_sort_nan_infinity_zeros_a ORDER BY x DESC, id LIMIT 6;

-- case: float-min-max-keep-first-zero
-- route: local
CREATE TABLE float_min_max_keep_first_zero_a USING parquet AS
  SELECT /*+ COALESCE(1) */ g, double(x) AS x FROM VALUES (1, '0.0'), (1, '-0.0'), (2, '-0.0'), (2, '0.0'), (3, 'NaN'), (3, 'Infinity'), (4, 'NaN') AS t(g, x);
SELECT g, string(min(x)) AS lo, string(max(x)) AS hi, string(sum(x)) AS total, string(stddev_pop(x)) AS sp, string(stddev_samp(x)) AS ss FROM float_min_max_keep_first_zero_a GROUP BY g ORDER BY g;

-- case: float-distinct-versus-collect-set
-- route: local
CREATE TABLE float_distinct_versus_collect_set_a USING parquet AS
  SELECT /*+ COALESCE(1) */ double(x) AS x FROM VALUES ('-0.0'), ('NaN'), ('0.0'), ('NaN'), ('1.5') AS t(x);
SELECT count(DISTINCT x) AS d, count(DISTINCT array(x)) AS nested, (SELECT size(collect_set(x)) FROM float_distinct_versus_collect_set_a) AS cs FROM float_distinct_versus_collect_set_a;

-- case: float-filter-pushed-to-parquet
-- route: local
CREATE TABLE float_filter_pushed_to_parquet_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, double(x) AS x FROM VALUES (1, 'NaN'), (2, '3.0'), (3, '-0.0'), (4, '-8.0') AS t(id, x);
SELECT id, string(x) AS s FROM float_filter_pushed_to_parquet_a WHERE x > 1000D OR x = 0D ORDER BY id;

-- case: float-remainder-by-negative-zero-error
-- route: fails under ANSI
CREATE TABLE float_remainder_by_negative_zero_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ 7.5D AS n, double(d) AS d FROM VALUES ('2'), ('-0.0') AS t(d);
SELECT n % d FROM float_remainder_by_negative_zero_error_a;

-- case: lazy-untaken-branches
-- route: local
CREATE TABLE lazy_untaken_branches_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 2147483647, 0, 'oops'), (2, 10, 5, '8'), (3, NULL, 0, '4') AS t(id, n, d, s);
SELECT id, CASE WHEN n < 100 THEN n + 1 ELSE -1 END AS a, if(d = 0, NULL, n / d) AS b, coalesce(n, int(s)) AS c, CASE WHEN d = 0 THEN 'zero' WHEN n % d = 0 THEN 'even' END AS e FROM lazy_untaken_branches_a ORDER BY id;

-- case: lazy-constant-error-untaken
-- route: local
CREATE TABLE lazy_constant_error_untaken_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1), (2) AS t(id);
SELECT id, CASE WHEN id > 5 THEN int('nope') WHEN id > 9 THEN 3 div 0 ELSE id END AS v FROM lazy_constant_error_untaken_a ORDER BY id;

-- case: lazy-constant-error-taken-error
-- route: fails under ANSI
CREATE TABLE lazy_constant_error_taken_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, CAST(NULL AS INT) AS n FROM VALUES (1), (2) AS t(id);
SELECT CASE WHEN id = 2 THEN int('nope') + n ELSE 0 END AS v FROM lazy_constant_error_taken_error_a;

-- case: lazy-null-on-right-error
-- route: fails under ANSI
CREATE TABLE lazy_null_on_right_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (4, '12'), (NULL, 'bad') AS t(n, s);
SELECT int(s) + n FROM lazy_null_on_right_error_a;

-- case: lazy-null-and-evaluates-right-error
-- route: fails under ANSI
CREATE TABLE lazy_null_and_evaluates_right_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (true, 2), (NULL, 0) AS t(flag, d);
SELECT flag AND 10 / d > 1 FROM lazy_null_and_evaluates_right_error_a;

-- case: lazy-semi-join-stops-at-first-match
-- route: local
CREATE TABLE lazy_semi_join_stops_at_first_match_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (50), (60) AS t(n);
CREATE TABLE lazy_semi_join_stops_at_first_match_b USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (5), (0) AS t(d);
SELECT n FROM lazy_semi_join_stops_at_first_match_a LEFT SEMI JOIN lazy_semi_join_stops_at_first_match_b ON n / d > 1 ORDER BY n;

-- case: lazy-pruned-column-never-fails
-- route: local
CREATE TABLE lazy_pruned_column_never_fails_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 0), (2, 3) AS t(id, d);
SELECT count(*) AS n, max(id) AS m FROM (SELECT id, 9 / d AS q, raise_error('unused') AS e FROM lazy_pruned_column_never_fails_a);

-- case: lazy-first-bad-row-decides-error
-- route: fails under ANSI
CREATE TABLE lazy_first_bad_row_decides_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'x'), (0, '3') AS t(d, s);
SELECT 6 / d, int(s) FROM lazy_first_bad_row_decides_error_a;

-- case: filter-costly-guard-before-cheap-cast
-- route: local
CREATE TABLE filter_costly_guard_before_cheap_cast_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, '17'), (2, 'n/a'), (3, '4'), (4, NULL), (5, '') AS t(id, s);
SELECT id FROM (SELECT * FROM filter_costly_guard_before_cheap_cast_a WHERE regexp_replace(s, '[0-9]+', '#') = '#') WHERE int(s) > 9 ORDER BY id;

-- case: filter-or-short-circuit
-- route: local
CREATE TABLE filter_or_short_circuit_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'free pass', 0), (2, 'x', 2), (3, 'y', 50) AS t(id, s, d);
SELECT id FROM filter_or_short_circuit_a WHERE upper(s) RLIKE 'F.*PASS' OR 10 / d > 1 ORDER BY id;

-- case: filter-repeated-expression-behind-guard
-- route: local
CREATE TABLE filter_repeated_expression_behind_guard_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, array(1)), (2, array(1, 2, 30)), (3, array(1, 2, 3)) AS t(id, xs);
SELECT id FROM filter_repeated_expression_behind_guard_a WHERE size(xs) >= 3 AND (xs[2] * 2 = 60 OR xs[2] * 2 = 80) ORDER BY id;

-- case: filter-partition-pruning-hides-bad-row
-- route: local
CREATE TABLE filter_partition_pruning_hides_bad_row_a (d INT, p STRING) USING parquet PARTITIONED BY (p);
INSERT INTO filter_partition_pruning_hides_bad_row_a VALUES (0, 'old'), (4, 'new');
SELECT d FROM filter_partition_pruning_hides_bad_row_a WHERE 8 / d > 1 AND p = 'new';

-- case: ansi-tinyint-add-error
-- route: fails under ANSI
CREATE TABLE ansi_tinyint_add_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1Y, 2Y), (120Y, 10Y) AS t(a, b);
SELECT a + b FROM ansi_tinyint_add_error_a;

-- case: ansi-sum-overflows-midway-error
-- route: fails under ANSI
CREATE TABLE ansi_sum_overflows_midway_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (9223372036854775800L), (100L), (-500L) AS t(v);
SELECT sum(v) FROM ansi_sum_overflows_midway_error_a;

-- case: ansi-cast-fraction-string-error
-- route: fails under ANSI
CREATE TABLE ansi_cast_fraction_string_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (' 31 '), ('31.0') AS t(s);
SELECT int(s) FROM ansi_cast_fraction_string_error_a;

-- case: ansi-try-functions-and-big-longs
-- route: local
CREATE TABLE ansi_try_functions_and_big_longs_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 9223372036854775807L, '1.5'), (2, 9007199254740995L, '+8'), (3, 0L, '') AS t(id, v, s);
SELECT id, try_add(v, 1L) AS a, try_divide(1, v) AS d, try_cast(s AS INT) AS c, round(v, 0) AS r, v = 9007199254740996D AS same_as_double FROM ansi_try_functions_and_big_longs_a ORDER BY id;

-- case: case-lookup-duplicate-and-null-keys
-- route: local
CREATE TABLE case_lookup_duplicate_and_null_keys_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 3), (2, NULL), (3, 5), (4, 77), (5, 0), (6, -2147483648) AS t(id, k);
SELECT id, CASE k WHEN 3 THEN 'first' WHEN NULL THEN 'never' WHEN 5 THEN NULL WHEN 3 THEN 'second' WHEN 0 THEN 'zero' WHEN 5 THEN 'late' WHEN 2147483647 THEN 'top' WHEN -2147483648 THEN 'bottom' ELSE 'other' END AS v FROM case_lookup_duplicate_and_null_keys_a ORDER BY id;

-- case: case-lookup-double-keys
-- route: local
CREATE TABLE case_lookup_double_keys_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, double(x) AS x, float(x) AS f FROM VALUES (1, '-0.0'), (2, 'NaN'), (3, '0.1'), (4, NULL), (5, '2') AS t(id, x);
SELECT id, CASE x WHEN 0D THEN 'zero' WHEN double('NaN') THEN 'nan' WHEN 0.1D THEN 'tenth' WHEN 2 THEN 'two' ELSE 'miss' END AS dv, CASE f WHEN 0D THEN 'zero' WHEN 0.1D THEN 'tenth' WHEN 2 THEN 'two' WHEN 3 THEN 'three' ELSE 'miss' END AS fv FROM case_lookup_double_keys_a ORDER BY id;

-- case: case-lookup-collated-and-decimal-keys
-- route: local
CREATE TABLE case_lookup_collated_and_decimal_keys_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, s COLLATE UTF8_LCASE AS s, CAST(m AS DECIMAL(6, 2)) AS m FROM VALUES (1, 'RED', 1.5), (2, 'Blue', 2.0), (3, 'red ', 2.01) AS t(id, s, m);
SELECT id, CASE s WHEN 'red' THEN 1 WHEN 'blue' THEN 2 WHEN 'RED' THEN 3 WHEN 'green' THEN 4 ELSE 0 END AS a, CASE m WHEN 1.500 THEN 1 WHEN 2 THEN 2 WHEN 2.005 THEN 3 WHEN 4 THEN 4 ELSE 0 END AS b FROM case_lookup_collated_and_decimal_keys_a ORDER BY id;

-- case: case-lookup-random-subject
-- route: local
SELECT id, CASE int(rand(5) * 4) WHEN 0 THEN 'a' WHEN 1 THEN 'b' WHEN 2 THEN 'c' WHEN 3 THEN 'd' ELSE 'fell through' END AS v FROM range(0, 16, 1, 2) ORDER BY id;

-- case: decimal-sum-avg-result-types
-- route: local
CREATE TABLE decimal_sum_avg_result_types_a USING parquet AS
  SELECT g, CAST(v AS DECIMAL(7, 2)) AS s, CAST(v AS DECIMAL(30, 10)) AS w FROM VALUES (1, 99999.99), (1, 99999.99), (1, 0.01), (2, -0.01), (2, 0.00), (2, -0.01), (3, NULL) AS t(g, v);
SELECT g, sum(s) AS ss, avg(s) AS sa, sum(w) AS ws, avg(w) AS wa, typeof(sum(s)) AS t1, typeof(avg(s)) AS t2, typeof(avg(w)) AS t3 FROM decimal_sum_avg_result_types_a GROUP BY g ORDER BY g;

-- case: decimal-grouped-sum-overflows-midway-error
-- route: fails under ANSI, else falls back
CREATE TABLE decimal_grouped_sum_overflows_midway_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ g, CAST(v AS DECIMAL(38, 0)) AS v FROM VALUES (1, '7e37'), (1, '8e37'), (1, '-9e37') AS t(g, v);
SELECT g, sum(v) AS total FROM decimal_grouped_sum_overflows_midway_error_a GROUP BY g;

-- case: decimal-sum-overflow-legacy-null
-- route: fallback: data_error
SET spark.sql.ansi.enabled=false;
CREATE TABLE decimal_sum_overflow_legacy_null_a USING parquet AS
  SELECT /*+ COALESCE(1) */ g, CAST(v AS DECIMAL(38, 0)) AS v FROM VALUES (1, '8e37'), (1, '8e37'), (1, '8e37'), (1, '8e37'), (1, '8e37'), (2, '5') AS t(g, v);
SELECT g, sum(v) AS total, avg(v) AS mean FROM decimal_sum_overflow_legacy_null_a GROUP BY g ORDER BY g;

-- case: decimal-cast-rounds-out-of-range-error
-- route: fails under ANSI
CREATE TABLE decimal_cast_rounds_out_of_range_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (12.345), (99.995) AS t(v);
SELECT CAST(v AS DECIMAL(4, 2)) FROM decimal_cast_rounds_out_of_range_error_a;

-- case: join-not-in-with-nulls
-- route: local
CREATE TABLE join_not_in_with_nulls_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 10), (2, 20), (3, NULL) AS t(id, k);
CREATE TABLE join_not_in_with_nulls_b USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (10, 'plain'), (NULL, 'hole') AS t(k, tag);
SELECT 'null on right' AS q, id FROM join_not_in_with_nulls_a WHERE k NOT IN (SELECT k FROM join_not_in_with_nulls_b)
  UNION ALL SELECT 'no null', id FROM join_not_in_with_nulls_a WHERE k NOT IN (SELECT k FROM join_not_in_with_nulls_b WHERE tag = 'plain')
  UNION ALL SELECT 'empty right', id FROM join_not_in_with_nulls_a WHERE k NOT IN (SELECT k FROM join_not_in_with_nulls_b WHERE tag = 'none')
  UNION ALL SELECT 'not exists', id FROM join_not_in_with_nulls_a l WHERE NOT EXISTS (SELECT 1 FROM join_not_in_with_nulls_b r WHERE r.k = l.k) ORDER BY 1, 2;

-- case: join-null-safe-keys
-- route: local
CREATE TABLE join_null_safe_keys_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, NULL, ''), (2, 0, ''), (3, 0, NULL), (4, NULL, NULL) AS t(id, k, s);
SELECT l.id, r.id AS rid FROM join_null_safe_keys_a l JOIN join_null_safe_keys_a r ON l.k <=> r.k AND l.s = r.s ORDER BY 1, 2;

-- case: join-full-outer-condition-is-null
-- route: local
CREATE TABLE join_full_outer_condition_is_null_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1, 5), (2, 1, NULL), (3, 2, 7), (4, NULL, 1) AS t(id, k, v);
CREATE TABLE join_full_outer_condition_is_null_b USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (11, 1, 6), (12, 1, NULL), (13, 2, 3), (14, NULL, 9) AS t(id, k, v);
SELECT l.id, r.id AS rid FROM join_full_outer_condition_is_null_a l FULL JOIN join_full_outer_condition_is_null_b r ON l.k = r.k AND l.v < r.v ORDER BY 1, 2;

-- case: join-set-operations-with-nulls
-- route: local
CREATE TABLE join_set_operations_with_nulls_a USING parquet AS
  SELECT * FROM VALUES (1, NULL), (1, NULL), (1, 4), (1, 4), (1, 4), (1, 6), (2, NULL), (2, 4), (2, 4) AS t(side, k);
SELECT 'except' AS op, k FROM (SELECT k FROM join_set_operations_with_nulls_a WHERE side = 1 EXCEPT ALL SELECT k FROM join_set_operations_with_nulls_a WHERE side = 2)
  UNION ALL SELECT 'intersect', k FROM (SELECT k FROM join_set_operations_with_nulls_a WHERE side = 1 INTERSECT SELECT k FROM join_set_operations_with_nulls_a WHERE side = 2) ORDER BY 1, 2;

-- case: empty-table-global-aggregate
-- route: local
CREATE TABLE empty_table_global_aggregate_a (n INT, m DECIMAL(38, 4), s STRING) USING parquet;
SELECT count(*) AS c, sum(n) AS sn, avg(m) AS am, max(s) AS ms, collect_list(n) AS l, first(s) AS f, bool_and(n > 0) AS b, 'tag' AS t FROM empty_table_global_aggregate_a;

-- case: collation-group-and-distinct
-- route: local
CREATE TABLE collation_group_and_distinct_a USING parquet AS
  SELECT /*+ COALESCE(1) */ s COLLATE UTF8_LCASE AS s FROM VALUES ('Oak'), ('OAK'), ('elm'), ('oak'), ('Elm'), ('ash') AS t(s);
SELECT s, count(*) AS n FROM collation_group_and_distinct_a GROUP BY s ORDER BY s;

-- case: collation-join-keys
-- route: local
CREATE TABLE collation_join_keys_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'Café'), (2, 'cafe'), (3, 'CAFE '), (4, 'tea') AS t(id, s);
SELECT l.id, r.id AS rid FROM collation_join_keys_a l JOIN collation_join_keys_a r ON l.s COLLATE UNICODE_CI_AI = r.s COLLATE UNICODE_CI_AI ORDER BY 1, 2;

-- case: char-padding-and-comparison
-- route: local
CREATE TABLE char_padding_and_comparison_a (id INT, c CHAR(4), w CHAR(6), v VARCHAR(4)) USING parquet;
INSERT INTO char_padding_and_comparison_a VALUES (1, 'ab', 'ab', 'ab'), (2, '😀', '😀', 'ab     '), (3, NULL, '', '');
SELECT id, concat('[', c, ']') AS shown, length(c) AS lc, length(v) AS lv, c = 'ab' AS lit, c = w AS cw, c = v AS cv, c IN ('zz', 'ab') AS listed, c LIKE 'ab' AS liked, CASE c WHEN 'ab' THEN 1 WHEN '😀' THEN 2 ELSE 0 END AS looked_up FROM char_padding_and_comparison_a ORDER BY id;

-- case: char-padded-on-read
-- route: local
CREATE TABLE char_padded_on_read_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'é'), (2, 'toolong') AS t(id, c);
CREATE TABLE char_padded_on_read_b (id INT, c CHAR(3)) USING parquet LOCATION 'char_padded_on_read_a';
SELECT id, concat('[', c, ']') AS shown, c = 'é' AS eq FROM char_padded_on_read_b ORDER BY id;

-- case: string-case-mapping
-- route: local
CREATE TABLE string_case_mapping_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'maße'), (2, 'İz'), (3, 'ΟΔΟΣ'), (4, 'ﬁn ǆa') AS t(id, s);
SELECT id, upper(s) AS u, lower(s) AS l, initcap(s) AS c, length(upper(s)) AS nu, length(lower(s)) AS nl FROM string_case_mapping_a ORDER BY id;

-- case: string-like-escape-and-newline
-- route: local
CREATE TABLE string_like_escape_and_newline_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, '5%'), (2, '5\n'), (3, '5😀'), (4, '5'), (5, '5.5'), (6, '55') AS t(id, s);
SELECT id, s LIKE '5_' AS one, s LIKE '5!%' ESCAPE '!' AS pct, s LIKE '5%5' AS ends, s LIKE '5.%' AS dot, s RLIKE '^5$' AS anchored FROM string_like_escape_and_newline_a ORDER BY id;

-- case: string-sort-by-utf8-bytes
-- route: local
CREATE TABLE string_sort_by_utf8_bytes_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, '😀'), (2, 'ｚ'), (3, 'z'), (4, 'é'), (5, ''), (6, 'Z'), (7, 'z\u0000') AS t(id, s);
SELECT id FROM string_sort_by_utf8_bytes_a ORDER BY s LIMIT 7;

-- case: string-invalid-utf8-survives
-- route: local
CREATE TABLE string_invalid_utf8_survives_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, CAST(b AS STRING) AS s FROM VALUES (1, X'61FE2C62'), (2, X'61FD2C62'), (3, X'612C62') AS t(id, b);
SELECT id, hex(s) AS raw, length(s) AS n, hex(split(s, ',')[0]) AS by_split, hex(substring_index(s, ',', 1)) AS by_index, hex(concat(s, '!')) AS joined, count(*) OVER (PARTITION BY s) AS same FROM string_invalid_utf8_survives_a ORDER BY id;

-- case: split-delimiter-is-a-regex
-- route: local
CREATE TABLE split_delimiter_is_a_regex_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'a.b|c'), (2, 'x:::y、z') AS t(id, s);
SELECT id, split(s, '.')[0] AS dot, split(s, '\\.')[0] AS real_dot, split(s, '|') AS bar, split(s, '\\|')[0] AS real_bar, element_at(split(s, '::'), -1) AS overlap, substring_index(s, '::', -1) AS from_right, split(s, '、') AS wide, split_part(s, '.', 2) AS part FROM split_delimiter_is_a_regex_a ORDER BY id;

-- case: split-empty-pattern-with-limit
-- route: local
CREATE TABLE split_empty_pattern_with_limit_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'w😀rd'), (2, ''), (3, 'q') AS t(id, s);
SELECT id, split(s, '') AS every, split(s, '', 1) AS one, split(s, '', 2) AS two, split(s, '', 9) AS nine FROM split_empty_pattern_with_limit_a ORDER BY id;

-- case: split-index-past-end-legacy
-- route: local
SET spark.sql.ansi.enabled=false;
CREATE TABLE split_index_past_end_legacy_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'a/b/c'), (2, 'a'), (3, NULL) AS t(id, s);
SELECT id, split(s, '/')[2] AS third, split(s, '/')[-1] AS negative, split_part(s, '/', 3) AS part, size(split(s, '/')) AS n FROM split_index_past_end_legacy_a ORDER BY id;

-- case: split-element-at-zero-error
-- route: fails
CREATE TABLE split_element_at_zero_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('a b') AS t(s);
SELECT element_at(split(s, ' '), 0) FROM split_element_at_zero_error_a;

-- case: concat-nested-binary-and-arrays
-- route: local
CREATE TABLE concat_nested_binary_and_arrays_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (X'C3', X'A9', 'z', 16777217, 5L, 1.50) AS t(b1, b2, s, i, l, d);
SELECT typeof(concat(b1, b2)) AS t1, typeof(concat(concat(b1, b2), s)) AS t2, concat(concat(b1, b2), s) AS text, concat(concat(i, d), s) AS nums, concat(concat(array(l), array(d)), array(0.5D)) AS arr FROM concat_nested_binary_and_arrays_a;

-- case: time-trunc-across-daylight-saving
-- route: local
SET spark.sql.session.timeZone=Europe/Berlin;
CREATE TABLE time_trunc_across_daylight_saving_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, timestamp(s) AS ts FROM VALUES (1, '2021-10-31 00:30:00Z'), (2, '2021-10-31 01:30:00Z'), (3, '2021-12-05 23:30:00Z'), (4, '1969-12-31 23:59:59.5Z') AS t(id, s);
SELECT id, string(ts) AS shown, unix_seconds(date_trunc('HOUR', ts)) AS h, unix_seconds(date_trunc('QUARTER', ts)) AS q, string(date(ts)) AS d, bigint(ts) AS secs FROM time_trunc_across_daylight_saving_a ORDER BY id;

-- case: time-legacy-calendar-per-file
-- route: local
SET spark.sql.session.timeZone=UTC;
CREATE TABLE time_legacy_calendar_per_file_a (id INT, d DATE, ts TIMESTAMP) USING parquet;
SET spark.sql.parquet.datetimeRebaseModeInWrite=LEGACY;
SET spark.sql.parquet.int96RebaseModeInWrite=LEGACY;
INSERT INTO time_legacy_calendar_per_file_a VALUES (1, DATE'1204-04-12', TIMESTAMP'1204-04-12 06:00:00');
SET spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED;
SET spark.sql.parquet.int96RebaseModeInWrite=CORRECTED;
INSERT INTO time_legacy_calendar_per_file_a VALUES (2, DATE'1204-04-12', TIMESTAMP'1204-04-12 06:00:00');
SELECT id, string(d) AS d, string(ts) AS ts FROM time_legacy_calendar_per_file_a WHERE d = DATE'1204-04-12' ORDER BY id;

-- case: time-invalid-date-error
-- route: fails under ANSI
CREATE TABLE time_invalid_date_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('2024-2-9'), ('2023-02-29') AS t(s);
SELECT date(s) FROM time_invalid_date_error_a;

-- case: window-lag-default-and-ignore-nulls
-- route: local
CREATE TABLE window_lag_default_and_ignore_nulls_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 3), (2, NULL), (3, NULL), (4, 8), (5, 9) AS t(id, v);
SELECT id, lag(v) OVER w AS plain, lag(v, 1, -1) OVER w AS dflt, lead(v, 2) IGNORE NULLS OVER w AS skip, nth_value(v, 2) IGNORE NULLS OVER w AS nth FROM window_lag_default_and_ignore_nulls_a WINDOW w AS (ORDER BY id) ORDER BY id LIMIT 4;

-- case: topn-rank-keeps-ties
-- route: local
CREATE TABLE topn_rank_keeps_ties_a USING parquet AS
  SELECT * FROM VALUES (1, 'a', 9), (2, 'a', 7), (3, 'a', 7), (4, 'a', 1), (5, NULL, 7), (6, NULL, 7), (7, NULL, 7), (8, NULL, 2), (9, 'b', NULL) AS t(id, g, v);
SELECT id, r FROM (SELECT id, rank() OVER (PARTITION BY g ORDER BY v DESC) AS r FROM topn_rank_keeps_ties_a) WHERE r <= 2 ORDER BY id;

-- case: topn-row-number-null-order
-- route: local
CREATE TABLE topn_row_number_null_order_a USING parquet AS
  SELECT * FROM VALUES (1, 1, NULL), (2, 1, 4), (3, 2, NULL), (4, NULL, 3), (5, NULL, 2) AS t(id, g, v);
SELECT 'asc' AS q, id FROM (SELECT id, row_number() OVER (PARTITION BY g ORDER BY v) AS r FROM topn_row_number_null_order_a) WHERE r = 1
  UNION ALL SELECT 'desc', id FROM (SELECT id, row_number() OVER (PARTITION BY g ORDER BY v DESC) AS r FROM topn_row_number_null_order_a) WHERE r = 1 ORDER BY 1, 2;

-- case: topn-row-number-ties-one-file
-- route: local
CREATE TABLE topn_row_number_ties_one_file_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (30, 1, 5), (10, 1, 5), (20, 1, 5), (40, 2, 1), (60, 2, 0), (50, 2, 0) AS t(id, g, v);
SELECT g, id FROM (SELECT *, row_number() OVER (PARTITION BY g ORDER BY v) AS r FROM topn_row_number_ties_one_file_a) WHERE r = 1 ORDER BY g;

-- case: topn-filter-is-not-a-prefix
-- route: local
CREATE TABLE topn_filter_is_not_a_prefix_a USING parquet AS
  SELECT * FROM VALUES (1, 1), (1, 2), (1, 3), (1, 4), (2, 5) AS t(g, v);
CREATE OR REPLACE TEMP VIEW topn_filter_is_not_a_prefix_b AS SELECT g, v, row_number() OVER (PARTITION BY g ORDER BY v) AS r FROM topn_filter_is_not_a_prefix_a;
SELECT 'exact' AS q, v FROM topn_filter_is_not_a_prefix_b WHERE r = 2
  UNION ALL SELECT 'or', v FROM topn_filter_is_not_a_prefix_b WHERE r = 1 OR v = 4
  UNION ALL SELECT 'and', v FROM topn_filter_is_not_a_prefix_b WHERE r = 1 AND v > 1
  UNION ALL SELECT 'none', v FROM topn_filter_is_not_a_prefix_b WHERE r < 1 ORDER BY 1, 2;

-- case: topn-collated-partition-key
-- route: local
CREATE TABLE topn_collated_partition_key_a USING parquet AS
  SELECT /*+ COALESCE(1) */ id, g COLLATE UTF8_LCASE AS g FROM VALUES (1, 'a'), (2, 'A'), (3, 'B'), (4, 'b'), (5, 'a') AS t(id, g);
SELECT id, r FROM (SELECT id, row_number() OVER (PARTITION BY g ORDER BY id) AS r FROM topn_collated_partition_key_a) WHERE r <= 2 ORDER BY id;

-- case: limit-offset-nested
-- route: local
CREATE TABLE limit_offset_nested_a USING parquet AS
  SELECT * FROM VALUES (4), (9), (NULL), (1), (7), (3), (8), (2) AS t(v);
SELECT v FROM (SELECT v FROM limit_offset_nested_a ORDER BY v LIMIT 5 OFFSET 2) ORDER BY v DESC LIMIT 10 OFFSET 1;

-- case: limit-offset-edges
-- route: local
CREATE TABLE limit_offset_edges_a USING parquet AS
  SELECT * FROM VALUES (1), (2), (3), (4) AS t(v);
SELECT 'offset only' AS q, v FROM (SELECT v FROM limit_offset_edges_a ORDER BY v OFFSET 3)
  UNION ALL SELECT 'past end', v FROM (SELECT v FROM limit_offset_edges_a ORDER BY v LIMIT 2 OFFSET 4)
  UNION ALL SELECT 'filter above', v FROM (SELECT v FROM limit_offset_edges_a ORDER BY v LIMIT 2) WHERE v > 1
  UNION ALL SELECT 'in', v FROM limit_offset_edges_a WHERE v IN (SELECT v FROM limit_offset_edges_a ORDER BY v DESC LIMIT 1 OFFSET 1) ORDER BY 1, 2;

-- case: union-widening-to-string-legacy
-- route: local
SET spark.sql.ansi.enabled=false;
CREATE TABLE union_widening_to_string_legacy_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (7, 2.50BD, 'w') AS t(i, m, s);
SELECT 'left' AS q, x FROM ((SELECT i AS x FROM union_widening_to_string_legacy_a UNION ALL SELECT m FROM union_widening_to_string_legacy_a) UNION ALL SELECT s FROM union_widening_to_string_legacy_a)
  UNION ALL SELECT 'right', x FROM (SELECT i AS x FROM union_widening_to_string_legacy_a UNION ALL (SELECT m FROM union_widening_to_string_legacy_a UNION ALL SELECT s FROM union_widening_to_string_legacy_a)) ORDER BY 1, 2;

-- case: union-int-with-string-error
-- route: fails under ANSI
CREATE TABLE union_int_with_string_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (7, 'w') AS t(i, s);
SELECT i FROM union_int_with_string_error_a UNION ALL SELECT s FROM union_int_with_string_error_a;

-- case: union-distinct-mixed-with-all
-- route: local
CREATE TABLE union_distinct_mixed_with_all_a USING parquet AS
  SELECT * FROM VALUES (1), (1), (2), (NULL) AS t(v);
SELECT v, count(*) AS n FROM ((SELECT v FROM union_distinct_mixed_with_all_a UNION SELECT v FROM union_distinct_mixed_with_all_a) UNION ALL SELECT v FROM union_distinct_mixed_with_all_a) GROUP BY v ORDER BY v;

-- case: union-same-column-twice
-- route: local
CREATE TABLE union_same_column_twice_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 20), (3, 40) AS t(x, y);
SELECT b, a FROM (SELECT x AS a, x AS b FROM union_same_column_twice_a UNION ALL SELECT x, y FROM union_same_column_twice_a UNION ALL SELECT y, x FROM union_same_column_twice_a) WHERE b < 30 ORDER BY 1, 2;

-- case: partition-seeded-rand-and-ids
-- route: local
SELECT id, rand(21) AS r, randn(21) AS g, spark_partition_id() AS p, monotonically_increasing_id() AS m FROM range(0, 7, 1, 3) ORDER BY id;

-- case: partition-ids-under-union-and-coalesce
-- route: local
SELECT /*+ COALESCE(1) */ * FROM (SELECT id, spark_partition_id() AS p, monotonically_increasing_id() AS m, rand(3) AS r FROM range(0, 4, 1, 2) UNION ALL SELECT id, spark_partition_id(), monotonically_increasing_id(), rand(3) FROM range(10, 14, 1, 2)) ORDER BY id;

-- case: partition-ids-follow-file-packing
-- route: local
CREATE TABLE partition_ids_follow_file_packing_a (id BIGINT) USING parquet;
INSERT INTO partition_ids_follow_file_packing_a SELECT id FROM range(0, 3, 1, 1);
INSERT INTO partition_ids_follow_file_packing_a SELECT id FROM range(1000, 1400, 1, 1);
INSERT INTO partition_ids_follow_file_packing_a SELECT id FROM range(5000, 5060, 1, 1);
SELECT id div 1000 AS batch, min(p) AS p, min(m) AS first_id, max(r) AS top FROM (SELECT id, spark_partition_id() AS p, monotonically_increasing_id() AS m, rand(8) AS r FROM partition_ids_follow_file_packing_a) GROUP BY 1 ORDER BY 1;

-- case: partition-rand-filter-order
-- route: local
CREATE TABLE partition_rand_filter_order_a USING parquet AS SELECT id FROM range(0, 30, 1, 1);
SELECT 'rand first' AS q, id FROM partition_rand_filter_order_a WHERE rand(4) < 0.5 AND id % 3 = 0
  UNION ALL SELECT 'rand last', id FROM partition_rand_filter_order_a WHERE id % 3 = 0 AND rand(4) < 0.5 ORDER BY 1, 2;

-- case: partition-rand-over-values
-- route: local
SELECT v, rand(2) AS r, spark_partition_id() AS p, monotonically_increasing_id() AS m FROM VALUES (1), (2), (3), (4) AS t(v) ORDER BY v;

-- case: order-first-last-collect-one-file
-- route: local
CREATE TABLE order_first_last_collect_one_file_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, NULL), (2, 'k'), (1, 'z'), (1, 'a'), (2, NULL), (1, 'z') AS t(g, v);
SELECT g, first(v) AS f, first(v, true) AS fn, last(v) AS l, last(v, true) AS ln, collect_list(v) AS xs FROM order_first_last_collect_one_file_a GROUP BY g ORDER BY g;

-- case: order-max-by-ties-and-nulls
-- route: local
CREATE TABLE order_max_by_ties_and_nulls_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'p', 3), (1, 'q', 3), (2, 'r', NULL), (3, NULL, 9), (3, 's', 1) AS t(g, name, v);
SELECT g, max_by(name, v) AS hi, min_by(name, v) AS lo FROM order_max_by_ties_and_nulls_a GROUP BY g ORDER BY g;

-- case: file-name-and-block
-- route: local
CREATE TABLE file_name_and_block_a USING parquet AS
  SELECT * FROM VALUES (1), (2), (3), (4) AS t(id);
SELECT id, regexp_extract(input_file_name(), 'part-([0-9]+)', 1) AS part, input_file_name() LIKE 'file:///%' AS uri, input_file_block_start() AS start, input_file_block_length() > 0 AS sized FROM file_name_and_block_a ORDER BY id;

-- case: cache-overwrite-then-append
-- route: local
CREATE TABLE cache_overwrite_then_append_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1), (2) AS t(v);
SELECT sum(v) FROM cache_overwrite_then_append_a;
INSERT OVERWRITE cache_overwrite_then_append_a SELECT /*+ COALESCE(1) */ * FROM VALUES (3), (4);
SELECT sum(v) FROM cache_overwrite_then_append_a;
INSERT INTO cache_overwrite_then_append_a VALUES (50);
SELECT v FROM cache_overwrite_then_append_a ORDER BY v;

-- case: cache-drop-and-recreate
-- route: local
CREATE TABLE cache_drop_and_recreate_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1), (2) AS t(v);
SELECT * FROM cache_drop_and_recreate_a;
DROP TABLE cache_drop_and_recreate_a;
CREATE TABLE cache_drop_and_recreate_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('now'), ('text') AS t(v);
SELECT v FROM cache_drop_and_recreate_a ORDER BY v;

-- case: cache-same-file-other-time-zone
-- route: local
CREATE TABLE cache_same_file_other_time_zone_a USING csv AS SELECT '2022-06-01 12:00:00' AS s;
CREATE TABLE cache_same_file_other_time_zone_b (ts TIMESTAMP) USING csv LOCATION 'cache_same_file_other_time_zone_a';
SET spark.sql.session.timeZone=UTC;
SELECT unix_seconds(ts) FROM cache_same_file_other_time_zone_b;
SET spark.sql.session.timeZone=Asia/Kathmandu;
SELECT unix_seconds(ts) AS secs FROM cache_same_file_other_time_zone_b;

-- case: cache-listing-stays-stale-until-refresh
-- route: local
CREATE TABLE cache_listing_stays_stale_until_refresh_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1) AS t(v);
CREATE TABLE cache_listing_stays_stale_until_refresh_b (v INT) USING parquet LOCATION 'cache_listing_stays_stale_until_refresh_a';
SELECT * FROM cache_listing_stays_stale_until_refresh_b;
INSERT INTO cache_listing_stays_stale_until_refresh_a VALUES (2);
SELECT v FROM cache_listing_stays_stale_until_refresh_b ORDER BY v;

-- case: csv-drop-malformed-depends-on-columns
-- route: local
CREATE TABLE csv_drop_malformed_depends_on_columns_a USING csv OPTIONS (sep '|', quote '~') AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('1,10,a'), ('2,ten,b'), ('3,30'), ('4,40,d,extra') AS t(line);
CREATE TABLE csv_drop_malformed_depends_on_columns_b (id INT, n INT, s STRING) USING csv OPTIONS (mode 'DROPMALFORMED') LOCATION 'csv_drop_malformed_depends_on_columns_a';
SELECT 'no column' AS q, count(*) AS c FROM csv_drop_malformed_depends_on_columns_b
  UNION ALL SELECT 'id', count(id) FROM csv_drop_malformed_depends_on_columns_b
  UNION ALL SELECT 'id and n', count(coalesce(id, n)) FROM csv_drop_malformed_depends_on_columns_b
  UNION ALL SELECT 'all', count(coalesce(id, n, length(s))) FROM csv_drop_malformed_depends_on_columns_b ORDER BY 1;

-- case: csv-permissive-corrupt-record
-- route: local
CREATE TABLE csv_permissive_corrupt_record_a USING csv OPTIONS (sep '|', quote '~') AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('1,10,a'), ('2,ten,b'), ('3,30'), ('4,40,d,extra'), ('5, 50,e') AS t(line);
CREATE TABLE csv_permissive_corrupt_record_b (id INT, n INT, s STRING, _corrupt_record STRING) USING csv LOCATION 'csv_permissive_corrupt_record_a';
SELECT * FROM csv_permissive_corrupt_record_b ORDER BY id;

-- case: csv-failfast-bad-column-read-error
-- route: fails
CREATE TABLE csv_failfast_bad_column_read_error_a USING csv OPTIONS (sep '|', quote '~') AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('1,10'), ('2,ten') AS t(line);
CREATE TABLE csv_failfast_bad_column_read_error_b (id INT, n INT) USING csv OPTIONS (mode 'FAILFAST') LOCATION 'csv_failfast_bad_column_read_error_a';
SELECT id FROM csv_failfast_bad_column_read_error_b;
SELECT id, n FROM csv_failfast_bad_column_read_error_b;

-- case: csv-quotes-empty-and-null
-- route: local
CREATE TABLE csv_quotes_empty_and_null_a USING csv OPTIONS (sep '|', quote '~') AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('1,,x'), ('2,"",x'), ('3,"a,b",x'), ('4, pad ,x'), ('5,"say ""hi""",x'), ('6,null,x') AS t(line);
CREATE TABLE csv_quotes_empty_and_null_b (id INT, s STRING, t STRING) USING csv LOCATION 'csv_quotes_empty_and_null_a';
SELECT id, s, s IS NULL AS missing, t FROM csv_quotes_empty_and_null_b ORDER BY id;

-- case: parquet-widened-reordered-other-case
-- route: local
CREATE TABLE parquet_widened_reordered_other_case_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (2147483647, 0.1F, 1.25BD) AS t(Num, Ratio, Price);
SELECT * FROM parquet_widened_reordered_other_case_a;
CREATE TABLE parquet_widened_reordered_other_case_b (price DECIMAL(12, 4), absent STRING, ratio DOUBLE, num BIGINT) USING parquet LOCATION 'parquet_widened_reordered_other_case_a';
SELECT price, absent, ratio, num + 1 AS nxt FROM parquet_widened_reordered_other_case_b WHERE num < 5000000000;

-- case: parquet-string-read-as-int-error
-- route: fails
CREATE TABLE parquet_string_read_as_int_error_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES ('1234') AS t(v);
CREATE TABLE parquet_string_read_as_int_error_b (v INT) USING parquet LOCATION 'parquet_string_read_as_int_error_a';
SELECT v FROM parquet_string_read_as_int_error_b;

-- case: parquet-partition-values-escaped-and-empty
-- route: local
CREATE TABLE parquet_partition_values_escaped_and_empty_a (id INT, p STRING) USING parquet PARTITIONED BY (p);
INSERT INTO parquet_partition_values_escaped_and_empty_a VALUES (1, 'a/b=c'), (2, '50% off'), (3, ''), (4, NULL), (5, '007'), (6, 'x+y:z');
SELECT id, p, p IS NULL AS missing FROM parquet_partition_values_escaped_and_empty_a ORDER BY id;

-- case: subquery-count-on-no-match
-- route: local
CREATE TABLE subquery_count_on_no_match_a USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1), (2), (NULL) AS t(k);
CREATE TABLE subquery_count_on_no_match_b USING parquet AS
  SELECT /*+ COALESCE(1) */ * FROM VALUES (1), (1), (NULL) AS t(k);
SELECT k, (SELECT count(*) FROM subquery_count_on_no_match_b r WHERE r.k = l.k) AS plain, (SELECT count(*) FROM subquery_count_on_no_match_b r WHERE r.k = l.k GROUP BY r.k) AS grouped, (SELECT max(k) IS NULL FROM subquery_count_on_no_match_b r WHERE r.k = l.k) AS none, (SELECT k FROM subquery_count_on_no_match_b WHERE k > 9) AS no_row FROM subquery_count_on_no_match_a l ORDER BY k;

