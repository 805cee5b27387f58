/** Hash joins of every type. A join without equal keys is a hash join whose table has one key. */
package dev.skiff.internal.operator.join;
