/**
 * Checks the design. It covers the direction of dependencies, where reflection may appear, the
 * public surface, and that no state outlives its application.
 */
package dev.skiff.it.design;
