/**
 * One execution of a local plan: its operators' contract, its threads, its budgets and the ways in
 * which it gives up. Operators are immutable, and all that changes belongs to a run.
 */
package dev.skiff.internal.run;
