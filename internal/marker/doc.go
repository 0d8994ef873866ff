// Package marker decides what a [DONE:n] marker means. It is pure.
//
// [Find] turns text into markers, and tells reports from promises and
// quotations. [Resolve] turns a report, and the versions of plans that its writer
// can have seen, into steps or a doubt. No step is chosen in doubt.
package marker
