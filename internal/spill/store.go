// Package spill holds streams of records in a fixed amount of memory, and what does not fit on disk.
//
// A stream is a sequence of equal pages. A full page stays in memory while the store has room and goes to a file
// otherwise; reading a stream for the last time gives both back. The files are private and have no name, so they vanish
// with the process however it ends. They are written behind and read ahead, past the page cache.
//
// A Store may be shared by any number of goroutines. A Stream or a Reader belongs to one at a time. Appending and
// reading do not return errors: the first one is kept by the store, after which streams seem to end. So check
// Store.Err before trusting what was read.
package spill

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"jgload/internal/directio"
)

const (
	slabSize = 4 << 20
	// fileSize bounds how much disk stays taken for the sake of one unread page.
	fileSize = 256 << 20
	// maxTransfers is how many pages may be on their way to the disk, and how many on their way back.
	maxTransfers = 24
)

// Options sizes a Store.
type Options struct {
	Dir      string
	PageSize int   // a power of two, from 64 bytes to 4 MiB
	Memory   int64 // for full pages; a stream that is being written takes one page more, and a reader its window
}

// Store owns the pages of its streams.
type Store struct {
	opt    Options
	failed atomic.Pointer[error]

	writes, reads chan struct{} // a token for each transfer under way
	transfers     sync.WaitGroup

	mu             sync.Mutex
	slabs          [][]byte // outside Go's heap: the collector neither scans them nor doubles its target for them
	free           []uint32
	kept           int64   // bytes of full pages in memory
	files          []*file // a page's file number is its index plus one
	disk, peakDisk int64
}

// page is the place of a page: a slot in a file, or in memory if file is 0.
type page struct{ file, slot uint32 }

// lost is the file of a page that could not be stored.
const lost = ^uint32(0)

type file struct {
	*os.File
	slots, live uint32
}

// shelf is a sequence of files for streams that will be read at about the same time.
type shelf struct{ current uint32 }

// NewStore returns an empty store. It takes memory and disk only as streams grow.
func NewStore(opt Options) *Store {
	removeStrays(opt.Dir)
	return &Store{opt: opt, writes: make(chan struct{}, maxTransfers), reads: make(chan struct{}, maxTransfers)}
}

const filePrefix = "spill-"

var fileName = regexp.MustCompile(`^` + filePrefix + `\d+$`)

// removeStrays removes the empty files of processes that were killed between making one and taking its name away.
func removeStrays(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !fileName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Size() == 0 {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Grow adds to Options.Memory.
func (s *Store) Grow(memory int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opt.Memory += memory
}

// Err returns the first failure to write or read a page.
func (s *Store) Err() error {
	if err := s.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *Store) fail(err error) {
	err = fmt.Errorf("temporary data in %s: %w", s.opt.Dir, err)
	s.failed.CompareAndSwap(nil, &err)
}

// Disk returns the bytes that are on disk now, and the most that ever were.
func (s *Store) Disk() (now, peak int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.disk, s.peakDisk
}

// Close frees everything. No stream, and no record read from one, may be used afterwards.
func (s *Store) Close() {
	s.transfers.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, slab := range s.slabs {
		unix.Munmap(slab)
	}
	for _, f := range s.files {
		if f != nil {
			f.Close()
		}
	}
	s.slabs = nil
	s.files = nil
	s.free = nil
	s.disk = 0
}

// take returns a page of memory.
func (s *Store) take() (uint32, []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.free) == 0 {
		slab, err := unix.Mmap(-1, 0, slabSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err != nil {
			panic(fmt.Errorf("out of memory: %w", err))
		}
		preferHugePages(slab)
		perSlab := slabSize / s.opt.PageSize
		for i := perSlab - 1; i >= 0; i-- {
			s.free = append(s.free, uint32(len(s.slabs)*perSlab+i))
		}
		s.slabs = append(s.slabs, slab)
	}
	slot := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	return slot, s.memory(slot)
}

func (s *Store) memory(slot uint32) []byte {
	offset := int(slot) * s.opt.PageSize
	return s.slabs[offset/slabSize][offset%slabSize:][:s.opt.PageSize:s.opt.PageSize]
}

// keep stores the page of memory that a stream has filled with data, and returns where it will be once written is done.
func (s *Store) keep(on *shelf, slot uint32, data []byte, written *sync.WaitGroup) page {
	s.mu.Lock()
	if s.kept < s.opt.Memory {
		s.kept += int64(s.opt.PageSize)
		s.mu.Unlock()
		return page{slot: slot}
	}
	p, f, err := s.diskSlot(on)
	s.mu.Unlock()
	if err != nil {
		s.fail(err)
		s.giveBack(slot)
		return page{file: lost}
	}
	s.writes <- struct{}{}
	written.Add(1)
	s.transfers.Go(func() {
		defer written.Done()
		if _, err := f.WriteAt(data[:s.transferSize(len(data))], s.offset(p)); err != nil {
			s.fail(err)
		}
		s.giveBack(slot)
		<-s.writes
	})
	return p
}

func (s *Store) offset(p page) int64 { return int64(p.slot) * int64(s.opt.PageSize) }

// transferSize rounds the size of a stream's last page up for direct transfer.
func (s *Store) transferSize(size int) int {
	return min((size+directio.Alignment-1)&^(directio.Alignment-1), s.opt.PageSize)
}

func (s *Store) diskSlot(on *shelf) (page, *file, error) {
	if err := s.Err(); err != nil {
		return page{}, nil, err
	}
	if on.current == 0 || s.files[on.current-1] == nil || int(s.files[on.current-1].slots)*s.opt.PageSize >= fileSize {
		f, err := os.CreateTemp(s.opt.Dir, filePrefix)
		if err != nil {
			return page{}, nil, err
		}
		s.files = append(s.files, &file{File: f})
		on.current = uint32(len(s.files))
		if err := os.Remove(f.Name()); err != nil && !os.IsNotExist(err) {
			return page{}, nil, err
		}
		directio.Set(f, s.opt.PageSize >= directio.Alignment)
	}
	f := s.files[on.current-1]
	f.slots++
	f.live++
	s.disk += int64(s.opt.PageSize)
	s.peakDisk = max(s.peakDisk, s.disk)
	return page{file: on.current, slot: f.slots - 1}, f, nil
}

// fetch is a page on its way to a reader.
type fetch struct {
	page page
	data []byte        // nil after a failure
	slot uint32        // of the memory that a page from disk is read into
	done chan struct{} // nil unless the page is from disk
}

// startFetch begins to get the start of a page: in place if it is in memory, else in a page taken for it.
func (s *Store) startFetch(p page, size int) fetch {
	if s.Err() != nil {
		return fetch{page: p}
	}
	s.mu.Lock()
	if p.file == 0 {
		defer s.mu.Unlock()
		return fetch{page: p, data: s.memory(p.slot)[:size]}
	}
	f := s.files[p.file-1]
	s.mu.Unlock()
	slot, buffer := s.take()
	done := make(chan struct{})
	s.transfers.Go(func() {
		defer close(done)
		s.reads <- struct{}{}
		defer func() { <-s.reads }()
		if _, err := f.ReadAt(buffer[:s.transferSize(size)], s.offset(p)); err != nil {
			s.fail(err)
		}
	})
	return fetch{page: p, data: buffer[:size], slot: slot, done: done}
}

func (f *fetch) wait() {
	if f.done != nil {
		<-f.done
	}
}

// endFetch gives back the memory that a fetch took.
func (s *Store) endFetch(f fetch) {
	f.wait()
	if f.done != nil {
		s.giveBack(f.slot)
	}
}

func (s *Store) giveBack(slot uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, slot)
}

// release frees a stream's page.
func (s *Store) release(p page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch p.file {
	case lost:
	case 0:
		s.free = append(s.free, p.slot)
		s.kept -= int64(s.opt.PageSize)
	default:
		f := s.files[p.file-1]
		f.live--
		if f.live == 0 {
			s.files[p.file-1] = nil
			s.disk -= int64(f.slots) * int64(s.opt.PageSize)
			s.transfers.Go(func() { f.Close() }) // the file system may take long to free the blocks
		}
	}
}
