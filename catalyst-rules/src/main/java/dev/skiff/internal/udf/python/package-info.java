/**
 * Translates Python functions, as the Python package describes them, into expressions with Python's
 * meaning. A row whose result is an error, or cannot be made exact, fails the guard.
 */
package dev.skiff.internal.udf.python;
