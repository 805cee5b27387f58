/**
 * Keeps the manual true. It generates the tables that follow from the code, and runs the examples
 * and follows the links.
 */
package dev.skiff.it.manual;
