package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/internal/local/java"
)

// Up fetches what is missing, starts the servers that do not run, adds the graph of opt if it is new, and returns when both
// servers answer. A server that runs with other options than these is restarted; its data stays.
func Up(ctx context.Context, home string, opt Options) error {
	s, err := prepare(ctx, home, opt, settings.checkGraphName)
	if err != nil {
		return err
	}
	defer s.lock.Close()

	if err := s.checkSearchServers(ctx); err != nil {
		return err
	}
	if !s.saved.hasGraph(s.graph) {
		return s.upWithNewGraph(ctx)
	}
	if err := s.ensureCassandra(ctx); err != nil {
		return err
	}
	if err := s.storeGraphSettings(ctx); err != nil {
		return err
	}
	return s.ensureJanusGraph(ctx)
}

func (s *servers) upWithNewGraph(ctx context.Context) error {
	if err := s.checkIndexesAreEmpty(nil); err != nil {
		return err
	}
	if err := s.ensureCassandra(ctx); err != nil {
		return err
	}
	if err := s.runJanusGraph(ctx, s.saved); err != nil {
		return err
	}
	if err := s.addGraph(ctx); err != nil {
		return err
	}
	return s.wanted.save(s.home)
}

// Reset leaves both servers running, with no data and no schema in the graph of opt, or in any graph if opt names none.
// The home keeps its graphs and options.
func Reset(ctx context.Context, home string, opt Options) error {
	s, err := prepare(ctx, home, opt, settings.requireGraph)
	if err != nil {
		return err
	}
	defer s.lock.Close()

	if opt.Graph == "" {
		err = s.deleteAllGraphs(ctx)
	} else {
		err = s.deleteGraph(ctx, true)
	}
	if err != nil {
		return err
	}
	return s.ensureJanusGraph(ctx)
}

// Remove deletes a graph that was added, and leaves both servers running without it.
func Remove(ctx context.Context, home, graph string, notice func(string)) error {
	if graph == FirstGraph || graph == "" {
		return optionErrorf("only a graph that was added can be removed: `jgload local reset --graph %s` empties the first", FirstGraph)
	}
	s, err := prepare(ctx, home, Options{Graph: graph, Notice: notice}, settings.requireGraph)
	if err != nil {
		return err
	}
	defer s.lock.Close()

	if err := s.deleteGraph(ctx, false); err != nil {
		return err
	}
	delete(s.saved.OtherGraphs, graph)
	if err := s.saved.save(s.home); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(s.janusGraph.confDir(), propertiesFile(graph))); err != nil {
		return err
	}
	return s.runJanusGraph(ctx, s.saved)
}

// Down stops the servers that this home started, and keeps their data.
func Down(ctx context.Context, home string, notice func(string)) error {
	if _, err := os.Stat(filepath.Join(home, "run")); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	held, err := lockHome(ctx, home, notice)
	if err != nil {
		return err
	}
	defer held.Close()
	return stopAll(ctx, notice, janusGraphProcess(home), cassandraProcess(home))
}

func lockHome(ctx context.Context, home string, notice func(string)) (*os.File, error) {
	return lock(ctx, filepath.Join(home, "run", "home.lock"), func() { notice("Waiting for another `jgload local` in " + home) })
}

func stopAll(ctx context.Context, notice func(string), processes ...process) error {
	for _, p := range processes {
		alive, err := p.alive()
		if err != nil {
			return err
		}
		if alive {
			notice("Stopping " + p.title)
		}
		if err := p.stop(ctx); err != nil {
			return err
		}
	}
	return nil
}

// servers is a locked home on its way from its saved settings to the wanted ones.
type servers struct {
	home                  string
	lock                  *os.File
	notice                func(string)
	cassandra, janusGraph process

	java, cassandraJars, janusGraphJars, pluginJar string

	saved, wanted settings
	graph         string       // the one whose settings may differ between the two
	storedChanges graphChanges // what the graph itself must be told
}

// prepare locks the home and does all that can refuse the options, before any server or data is touched.
func prepare(ctx context.Context, home string, opt Options, checkGraph func(settings, string) error) (_ *servers, err error) {
	home, err = filepath.Abs(home)
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(home, ":=") {
		return nil, optionErrorf("Java cannot load jars from a path with : or = in it (%s): choose another JGLOAD_HOME", home)
	}
	if opt.Notice == nil {
		opt.Notice = func(string) {}
	}
	s := &servers{home: home, notice: opt.Notice, cassandra: cassandraProcess(home), janusGraph: janusGraphProcess(home)}
	s.graph = opt.graph()
	s.lock, err = lockHome(ctx, home, s.notice)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.lock.Close()
		}
	}()

	if err := makePrivate(home); err != nil {
		return nil, err
	}
	s.saved, err = loadSettings(home)
	if err != nil {
		return nil, err
	}
	if err := checkGraph(s.saved, s.graph); err != nil {
		return nil, err
	}
	s.wanted, err = s.saved.with(opt)
	if err != nil {
		return nil, err
	}
	if err := s.checkIndexesAreApart(); err != nil {
		return nil, err
	}
	if err := s.wanted.checkSearchSettings(s.graph); err != nil {
		return nil, err
	}
	if err := checkPorts(ctx, home, s.saved.Ports, s.wanted.Ports); err != nil {
		return nil, err
	}
	s.java, err = java.Find(ctx)
	if err != nil {
		return nil, err
	}
	s.cassandraJars, err = fetchJars(ctx, home, cassandra, s.notice)
	if err != nil {
		return nil, err
	}
	s.janusGraphJars, err = fetchJars(ctx, home, janusGraph, s.notice)
	if err != nil {
		return nil, err
	}
	s.pluginJar, err = s.buildPlugin(ctx)
	if err != nil {
		return nil, err
	}
	s.wanted.Plugin = filepath.Base(s.pluginJar)
	s.storedChanges, err = s.checkChanges(ctx, diffGraphSettings(s.saved, s.wanted, s.graph))
	return s, err
}

// cassandraIsCurrent reports whether Cassandra runs with the wanted settings.
func (s *servers) cassandraIsCurrent() (bool, error) {
	have, want := s.saved.Ports, s.wanted.Ports
	have.Gremlin = want.Gremlin
	alive, err := s.cassandra.alive()
	return alive && have == want && s.saved.CassandraHeap == s.wanted.CassandraHeap && s.saved.OpenTo == s.wanted.OpenTo, err
}

// ensureCassandra also stops a JanusGraph Server whose port, heap, plugin or Cassandra changes.
func (s *servers) ensureCassandra(ctx context.Context) error {
	current, err := s.cassandraIsCurrent()
	if err != nil {
		return err
	}
	if !current {
		err = stopAll(ctx, s.notice, s.janusGraph, s.cassandra)
	} else if s.saved.Ports != s.wanted.Ports || s.saved.JanusGraphHeap != s.wanted.JanusGraphHeap || s.saved.Plugin != s.wanted.Plugin {
		err = stopAll(ctx, s.notice, s.janusGraph)
	}
	if err != nil {
		return err
	}

	// Ports are on record before anything listens on them; graph settings only once the graph has taken them.
	first, others := s.saved.Graph, s.saved.OtherGraphs
	s.saved = s.wanted
	s.saved.Graph, s.saved.OtherGraphs = first, others
	if err := s.saved.save(s.home); err != nil {
		return err
	}
	if !current {
		return s.startCassandra(ctx)
	}
	return s.cassandra.await(ctx, func() (bool, error) { return cassandraAnswers(ctx, s.wanted.Ports), nil })
}

// storeGraphSettings changes the settings for which an existing graph ignores its properties file.
func (s *servers) storeGraphSettings(ctx context.Context) error {
	if len(s.storedChanges) == 0 {
		return nil
	}
	if exists, err := keyspaceExists(ctx, s.wanted.Ports, keyspaceOf(s.graph)); err != nil || !exists {
		return err
	}
	if err := s.runJanusGraph(ctx, s.saved); err != nil {
		return err
	}
	if err := s.storedChanges.store(ctx, s.saved.Ports, s.graph); err != nil {
		return err
	}
	s.notice("Changed in the graph: " + strings.Join(slices.Sorted(maps.Keys(s.storedChanges)), ", "))
	if err := stopAll(ctx, s.notice, s.janusGraph); err != nil {
		return err
	}

	graph, wanted := s.saved.setFor(s.graph), s.wanted.setFor(s.graph)
	for key := range s.storedChanges {
		delete(graph, key)
		if value, ok := wanted[key]; ok {
			graph[key] = value
		}
	}
	s.saved = s.saved.withGraph(s.graph, graph)
	return s.saved.save(s.home)
}

func (s *servers) ensureJanusGraph(ctx context.Context) error {
	changed := len(diffGraphSettings(s.saved, s.wanted, s.graph)) > 0
	if changed {
		if err := stopAll(ctx, s.notice, s.janusGraph); err != nil {
			return err
		}
	}
	if err := s.runJanusGraph(ctx, s.wanted); err != nil {
		if changed {
			return fmt.Errorf("%w\nThe new --set values were not kept. "+
				"If `jgload local up` fails without them too, `jgload local reset --graph %s` starts afresh", err, s.graph)
		}
		return err
	}
	return s.wanted.save(s.home)
}

// runJanusGraph waits for a server that runs, and otherwise starts one with the given settings.
func (s *servers) runJanusGraph(ctx context.Context, with settings) error {
	alive, err := s.janusGraph.alive()
	if err != nil {
		return err
	}
	if alive {
		// JanusGraph closes its graph when a script changes a GLOBAL_OFFLINE setting.
		if err := s.awaitJanusGraph(ctx, with); !errors.Is(err, errGraphClosed) {
			return err
		}
		if err := stopAll(ctx, s.notice, s.janusGraph); err != nil {
			return err
		}
	}
	return s.startJanusGraph(ctx, with)
}
