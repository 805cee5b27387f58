/* Reports over the tables of retail.sql. No answer depends on the order of ties. */

-- revenue by quarter
SELECT year, quarter, channel, sum(amount) AS revenue, sum(quantity) AS units, count(*) AS lines
FROM sales JOIN calendar USING (day_id)
GROUP BY year, quarter, channel
ORDER BY year, quarter, channel;

-- wide star
SELECT region, format, department, segment, medium, country,
  sum(amount - discount) AS net, sum(quantity * unit_cost) AS cost, avg(weight) AS weight
FROM sales
JOIN calendar USING (day_id)
JOIN stores USING (store_id)
JOIN products USING (product_id)
JOIN suppliers USING (supplier_id)
JOIN customers USING (customer_id)
JOIN promotions USING (promotion_id)
WHERE year = 2023 AND NOT weekend AND tier IN ('Gold', 'Silver')
GROUP BY region, format, department, segment, medium, country
ORDER BY net DESC, region, format, department, segment, medium, country
LIMIT 100;

-- margin roll-up
SELECT region, department, category, grouping_id() AS level, sum(amount) AS revenue,
  round(100 * sum(amount - quantity * unit_cost) / sum(amount), 2) AS margin
FROM sales JOIN stores USING (store_id) JOIN products USING (product_id) JOIN calendar USING (day_id)
WHERE year = 2024
GROUP BY ROLLUP (region, department, category)
ORDER BY level DESC, region, department, category;

-- year over year
WITH yearly AS (
  SELECT brand, year, sum(amount) AS revenue
  FROM sales JOIN products USING (product_id) JOIN calendar USING (day_id)
  GROUP BY brand, year)
SELECT this.brand, this.revenue, this.revenue / prior.revenue AS growth,
  prior.revenue / earliest.revenue AS earlier_growth
FROM yearly this
JOIN yearly prior ON prior.brand = this.brand AND prior.year = 2023
JOIN yearly earliest ON earliest.brand = this.brand AND earliest.year = 2022
WHERE this.year = 2024 AND this.revenue > prior.revenue
ORDER BY growth DESC, this.brand
LIMIT 50;

-- moving averages
WITH daily AS (
  SELECT region, year, day, sum(amount) AS revenue
  FROM sales JOIN stores USING (store_id) JOIN calendar USING (day_id)
  GROUP BY region, year, day)
SELECT region, day, revenue,
  avg(revenue) OVER (PARTITION BY region ORDER BY day ROWS 27 PRECEDING) AS four_weeks,
  sum(revenue) OVER (PARTITION BY region, year ORDER BY day) AS year_to_date,
  revenue - lag(revenue, 7) OVER (PARTITION BY region ORDER BY day) AS against_last_week
FROM daily
ORDER BY day DESC, region
LIMIT 200;

-- best sellers
SELECT * FROM (
  SELECT category, product, sum(amount) AS revenue,
    sum(amount) / sum(sum(amount)) OVER (PARTITION BY category) AS share,
    rank() OVER (PARTITION BY category ORDER BY sum(amount) DESC) AS place
  FROM sales JOIN products USING (product_id)
  WHERE channel <> 'store'
  GROUP BY category, product)
WHERE place <= 3
ORDER BY category, place, product;

-- cohort retention
WITH visits AS (
  SELECT DISTINCT customer_id, year * 4 + quarter AS period
  FROM sales JOIN calendar USING (day_id)
  WHERE customer_id IS NOT NULL),
cohorts AS (SELECT customer_id, min(period) AS cohort FROM visits GROUP BY customer_id),
sizes AS (SELECT cohort, count(*) AS members FROM cohorts GROUP BY cohort),
active AS (
  SELECT cohort, period - cohort AS age, count(*) AS returning
  FROM visits JOIN cohorts USING (customer_id)
  GROUP BY cohort, period - cohort)
SELECT cohort, age, returning, returning / members AS retention
FROM active JOIN sizes USING (cohort)
ORDER BY cohort, age;

-- customer scores
WITH habits AS (
  SELECT customer_id, max(day_id) AS last_day, count(DISTINCT basket_id) AS baskets,
    sum(amount) AS spent
  FROM sales
  WHERE customer_id IS NOT NULL AND day_id >= 365
  GROUP BY customer_id),
scores AS (
  SELECT customer_id, spent,
    ntile(4) OVER (ORDER BY last_day, customer_id) AS recency,
    ntile(4) OVER (ORDER BY baskets, customer_id) AS frequency
  FROM habits)
SELECT segment, recency, frequency, count(*) AS customers, avg(spent) AS spent
FROM scores JOIN customers USING (customer_id)
GROUP BY segment, recency, frequency
ORDER BY segment, recency, frequency;

-- returns cube
SELECT department, channel, count(*) AS lines, count(refund) AS returned,
  sum(coalesce(refund, 0)) / sum(amount) AS refunded_share,
  count(*) FILTER (WHERE cause = 'Damaged') AS damaged, avg(days_later) AS days_later
FROM sales LEFT JOIN returns USING (sale_id) JOIN products USING (product_id)
WHERE day_id BETWEEN 730 AND 1095
GROUP BY CUBE (department, channel)
ORDER BY department, channel;

-- targets met
WITH actual AS (
  SELECT store_id, year, month, sum(amount - discount) AS net
  FROM sales JOIN calendar USING (day_id)
  GROUP BY store_id, year, month),
refunds AS (
  SELECT store_id, year, month, sum(refund) AS refunded
  FROM returns JOIN sales USING (sale_id) JOIN calendar USING (day_id)
  GROUP BY store_id, year, month),
results AS (
  SELECT store_id, year, coalesce(net, 0) - coalesce(refunded, 0) - target AS surplus
  FROM targets
  LEFT JOIN actual USING (store_id, year, month)
  LEFT JOIN refunds USING (store_id, year, month))
SELECT * FROM (SELECT region, format, year, surplus FROM results JOIN stores USING (store_id))
PIVOT (sum(surplus) AS surplus, max(surplus) AS best FOR year IN (2022, 2023, 2024))
ORDER BY region, format;

-- lapsed web customers
SELECT segment, coalesce(tier, 'None') AS tier, count(*) AS customers, avg(2025 - birth_year) AS age
FROM customers c
WHERE EXISTS (
    SELECT * FROM sales s JOIN calendar USING (day_id)
    WHERE s.customer_id = c.customer_id AND year = 2023 AND channel = 'web'
      AND amount > (SELECT avg(amount) FROM sales))
  AND NOT EXISTS (
    SELECT * FROM sales s JOIN calendar USING (day_id)
    WHERE s.customer_id = c.customer_id AND year = 2024)
GROUP BY ALL
ORDER BY segment, tier;

-- stock cover
WITH demand AS (
  SELECT product_id, sum(quantity) AS units FROM sales WHERE day_id >= 1000 GROUP BY product_id),
supply AS (
  SELECT product_id, avg(on_hand) AS on_hand, stddev(on_hand) AS swing
  FROM stock_levels WHERE day_id >= 730 GROUP BY product_id),
cover AS (
  SELECT product_id, swing,
    CASE WHEN units IS NULL THEN 'idle' WHEN units > on_hand THEN 'short' ELSE 'covered' END AS state
  FROM supply FULL JOIN demand USING (product_id))
SELECT 'country' AS dimension, country AS member, state, count(*) AS products, avg(swing) AS swing
FROM cover JOIN products USING (product_id) JOIN suppliers USING (supplier_id)
GROUP BY country, state
UNION ALL
SELECT 'department', department, state, count(*), avg(swing)
FROM cover JOIN products USING (product_id)
GROUP BY department, state
ORDER BY dimension, member, state;
