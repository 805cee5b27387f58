/**
 * Checks that the one jar suits each Spark. The checks here read class files, so they need no
 * session and cover code that no test runs.
 */
package dev.skiff.it.versions;
