/**
 * The differential fuzzer behind bin/fuzz, whose queries have one right answer under the parity
 * contract. A new function is a line in templates.txt, and a new query shape is a method with a
 * line in {@code QueryGenerator}; neither needs code for shrinking.
 */
package dev.skiff.it.fuzz;
