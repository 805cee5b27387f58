/**
 * Facts about expressions that both the rewrites and the engine rely on. Each errs on the safe side
 * for an expression that it does not know.
 */
package dev.skiff.internal.analysis;
