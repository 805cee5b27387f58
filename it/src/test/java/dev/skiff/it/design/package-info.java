/**
 * Checks the shape of the code, and runs no query. It covers the direction of dependencies, where
 * Scala may appear, and the public surface.
 */
package dev.skiff.it.design;
