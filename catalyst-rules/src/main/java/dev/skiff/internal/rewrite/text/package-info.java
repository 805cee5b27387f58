/**
 * Rewrites that search UTF-8 bytes for plain text, where Spark would decode the string and run a
 * regular expression. Each function hands the rare string that it cannot answer for to Spark's
 * expression.
 */
package dev.skiff.internal.rewrite.text;
