package transcript

import "slices"

// keptScriptedLists is how many turns' lists are stored, so that a rewind finds the list of an earlier turn.
const keptScriptedLists = 16

// A ScriptedList is a list that a script has set. The transcript has only the
// script's source, so the list is known from a hook alone, and the caller stores it.
type ScriptedList struct {
	Turn int
	List RawList
}

// ReportScripted records a list that a hook reports from inside the newest script that can set one.
func (s *State) ReportScripted(list RawList) {
	list.Script = s.List.Script
	s.List, s.reportsScripted = list, true
}

// recallScripted replaces a script by the list that a hook reported for it. It returns the
// lists to store, if there are any. Only a turn's last is kept, since rewinds undo whole turns.
func (s *State) recallScripted(opts Options) (lists []ScriptedList) {
	if s.List.Shape != ShapeScript && !s.reportsScripted {
		return nil
	}
	if opts.ScriptedLists != nil {
		if lists = opts.ScriptedLists(s.ID); lists == nil && s.ParentID != "" {
			lists = opts.ScriptedLists(s.ParentID)
		}
	}
	if s.reportsScripted {
		lists = slices.DeleteFunc(slices.Clone(lists), func(old ScriptedList) bool { return old.Turn >= s.Turn() })
		return keepLast(append(lists, ScriptedList{s.Turn(), s.List}), keptScriptedLists)
	}
	for _, reported := range slices.Backward(lists) {
		if reported.List.Script == s.List.Script {
			s.List = reported.List
			return lists
		}
	}
	if opts.SessionID != "" {
		// The caller is a hook, so a warning that asks for one would be wrong. The script has
		// failed, or ran before the hook was installed.
		s.List = RawList{Tool: s.List.Tool}
	}
	return lists
}
