/**
 * Turns an optimised logical plan into operators, or says why it cannot run locally. It estimates
 * the plan's size on the way.
 */
package dev.skiff.internal.plan;
