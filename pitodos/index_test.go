package pitodos

import (
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func sampleIndex() *index {
	x := newIndex(0)
	x.dirStamp = 7
	x.unread["a\tb"] = []*group{{origin: origin{"a\tb", provider.Plan, "\"new\nline", "/root", true}, ids: "1/2/", stamp: 9, flags: holdsLive}}
	x.histories["plan-1"] = historySummary{3, "a\tb", true}
	return x
}

func TestAnIndexIsReadAsWrittenOrNotAtAll(t *testing.T) {
	want := sampleIndex()
	data := want.encode()
	got := parseIndex(slices.Clone(data))
	got.savedSize, got.unread["a\tb"][0].line = 0, ""
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		if parseIndex(flipped) != nil || parseIndex(data[:i]) != nil {
			t.Errorf("an index that is cut or changed at byte %d was read", i)
		}
	}
}

func TestCompareNames(t *testing.T) {
	for _, c := range []struct {
		listed, unknown []string
		groups          int
	}{
		{[]string{"2", "1"}, nil, 1},
		{[]string{"1", "2", "3"}, []string{"3"}, 1},
		{[]string{"1"}, []string{"1"}, 0},
		{[]string{"1", "3"}, []string{"1", "3"}, 0},
	} {
		x := sampleIndex()
		unknown, isSame := x.compareNames(c.listed)
		if slices.Sort(unknown); !slices.Equal(unknown, c.unknown) || isSame != (c.unknown == nil) || len(slices.Collect(x.groups())) != c.groups {
			t.Errorf("%q gave %q, %v and %v", c.listed, unknown, isSame, x.unread)
		}
	}
}

// FuzzIndex gives any text a good checksum. Each listed todo must then be in one group or unknown, and no other name be in a group.
func FuzzIndex(f *testing.F) {
	f.Add("todos\t1\t1/2/\ntodos\t1\t2/3/\ntodos\t1\t../x/\ntodos\nhistory\t\t\t\"")
	f.Add("todos\t1\t1/1/\n")
	f.Fuzz(func(t *testing.T, lines string) {
		data := []byte(indexVersion + "\t1\n" + lines)
		x, listed := parseIndex(fmt.Appendf(data, "%08x", crc32.ChecksumIEEE(data))), []string{"1", "2", "3"}
		ids, _ := x.compareNames(listed)
		ids = append(ids, x.take(func(*group) bool { return true })...)
		if slices.Sort(ids); !slices.Equal(slices.Compact(ids), listed) {
			t.Errorf("got %q", ids)
		}
	})
}

// The index then gives the todos to the old session, while only the new one's history lists them.
func TestTodosThatGitGaveBackToAnOldSessionAreFoundWithAnIndex(t *testing.T) {
	p, ctx := Provider{Dir: t.TempDir()}, t.Context()
	session := func(id, from string, texts ...string) provider.Request {
		req := provider.Request{List: provider.List{Kind: provider.Session, ID: id}, RenamedFrom: from}
		for i, text := range texts {
			req.List.Items = append(req.List.Items, step(i+1, text, provider.Open))
		}
		return req
	}
	actions(ctx, t, p, session("old", "", "A"))
	todo := peer.Dir(p.Dir).List()[0]
	actions(ctx, t, p, session("new", "old", "A"))
	for i := range minIndexed + 1 {
		testkit.Write(t, peer.Dir(p.Dir).Path(fmt.Sprint(i)), "{\n}")
	}
	path := peer.Dir(p.Dir).Path(todo.ID)
	testkit.Write(t, path, todo.Format())
	if disk.StatusOf(path).Stamp == 0 {
		t.Skip("files have no stamps here")
	}
	_ = disk.Retry(ctx, time.Now().Add(time.Minute), func() (bool, error) { return disk.StatusOf(path).StampSince(time.Now()) != 0, nil })
	actions(ctx, t, p, session("another", "", "B"))
	if !disk.Exists(p.Dir + "/.todosync/index") {
		t.Fatal("there is no index")
	}
	if got := actions(ctx, t, p, session("new", "", "A")); got != "updated A" {
		t.Errorf("got %q", got)
	}
}
