/**
 * Infers the schemas of small CSV, JSON and Parquet inputs in the driver, by the steps that Spark's
 * inference jobs take. Whatever is large, unusual or fails is left to those jobs.
 */
package dev.skiff.internal.inference;
