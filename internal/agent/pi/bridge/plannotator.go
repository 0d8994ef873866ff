package bridge

import (
	"context"
	"os"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/provider"
)

func (v *visit) hasPlannotator() bool {
	_, found := v.in.Tools["plannotator_submit_plan"]
	return found
}

// sparePlannotatorsPlan gives no todos to a plan that plannotator carries out, if the user
// has turned todos off in plannotator's own settings and has said nothing in ours.
func (v *visit) sparePlannotatorsPlan() {
	if v.session == nil || !v.app.Gate.IsDefault {
		return
	}
	id := v.app.ApprovedPlanID(v.session)
	_, isOverruled := os.LookupEnv("PLANNOTATOR_TODO_PROVIDER") // for plannotator, even an empty one decides
	if id != "" && !v.session.Plan.External && !isOverruled && pi.IsPlannotatorMirrorOff(v.app.Cwd, v.call.Config.Getenv) {
		v.app.Gate.Provider = sparingProvider{v.app.Gate.Provider, id}
	}
}

// A sparingProvider mirrors every source but one plan.
type sparingProvider struct {
	provider.Provider
	plan string
}

func (p sparingProvider) Open(ctx context.Context, opts provider.Options) (provider.Store, error) {
	store, err := p.Provider.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return sparingStore{store.(readingStore), p.plan}, nil
}

// A readingStore is a store as the app uses it.
type readingStore interface {
	provider.Store
	Read(context.Context, provider.List) (provider.Result, error)
}

type sparingStore struct {
	readingStore
	plan string
}

func (s sparingStore) Sync(ctx context.Context, req provider.Request) (provider.Result, error) {
	if req.List.Kind == provider.Plan && req.List.ID == s.plan {
		return s.Read(ctx, req.List)
	}
	return s.readingStore.Sync(ctx, req)
}
