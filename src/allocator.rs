//! Memory on Linux, where a call's time goes to system calls and page faults.
//!
//! The static build's C library maps a region for each size of block. dlmalloc keeps all sizes in one.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};

use dlmalloc::GlobalDlmalloc;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

struct BySize;

/// From this size on, the system's allocator grows a block without copying it.
const LARGE: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;
const PAGE: usize = 4 << 10;

fn for_size(size: usize) -> &'static dyn GlobalAlloc {
    if size < LARGE { &GlobalDlmalloc } else { &System }
}

/// Filling a large block takes an eighth of the time with huge pages.
fn with_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    if size >= 2 * HUGE_PAGE && !block.is_null() {
        let before = block.addr() % PAGE;
        // SAFETY: this advice changes no content, and it does no harm if it is refused.
        unsafe {
            libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE)
        };
    }
    block
}

// Inlined, these would add a tenth to the program.
// SAFETY: a block's size names the allocator that it came from, and only that one is given it.
unsafe impl GlobalAlloc for BySize {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        with_huge_pages(unsafe { for_size(layout.size()).alloc(layout) }, layout.size())
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { for_size(layout.size()).alloc_zeroed(layout) }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { for_size(layout.size()).dealloc(block, layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above, and the caller promises that `size` fits the layout's alignment.
        unsafe {
            if (size < LARGE) == (layout.size() < LARGE) {
                return with_huge_pages(for_size(size).realloc(block, layout, size), size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
