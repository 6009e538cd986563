//! Spares a short command the kernel's work of growing its memory, and of taking it down.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::fd::IntoRawFd;

/// The heir is an orphan. In some containers nothing reaps those, and then they must not pile up.
const MOST_ORPHANS: usize = 200;
const HEIRS_STACK: usize = 16 << 10;

/// About what a JIT allocates to compile its first functions.
const FIRST_HEAP: usize = 1500 << 10;

/// Maps the heap's next pages in one call, where each would otherwise cost a fault.
pub fn prepare_heap() {
    // SAFETY: malloc takes new settings at any time, and mapping a page changes none of its bytes.
    unsafe {
        #[cfg(target_env = "gnu")]
        for setting in [libc::M_MMAP_THRESHOLD, libc::M_TOP_PAD] {
            libc::mallopt(setting, 2 * FIRST_HEAP as c_int);
        }
        let mut block = Vec::<u8>::with_capacity(FIRST_HEAP);
        let start = block.as_mut_ptr().map_addr(|at| at - at % procfs::page_size() as usize);
        libc::madvise(start.cast(), FIRST_HEAP, libc::MADV_POPULATE_WRITE);
    }
}

/// Runs no destructor, and flushes no buffer. As the linker mold does, it leaves the unmapping to
/// an heir, which shares our memory and ends a moment after we do.
pub fn exit_at_once(status: u8) -> ! {
    // Without an heir, the exit only takes longer.
    let _ = start_heir();
    signal_hook::low_level::exit(status.into())
}

fn start_heir() -> io::Result<()> {
    let orphans = std::fs::read_to_string("/proc/1/task/1/children")?;
    if orphans.split(' ').count() < MOST_ORPHANS {
        let (reader, writer) = io::pipe()?;
        // The pipe ends when this process does.
        std::mem::forget(writer);
        let reader = std::ptr::without_provenance_mut(reader.into_raw_fd() as usize);
        let stack = vec![0u128; HEIRS_STACK / size_of::<u128>()].leak().as_mut_ptr_range().end;
        // SAFETY: the stack is aligned and the heir's alone, and the heir only makes system calls.
        unsafe { libc::clone(outlive, stack.cast(), libc::CLONE_VM | libc::SIGCHLD, reader) };
    }
    Ok(())
}

extern "C" fn outlive(pipe: *mut c_void) -> c_int {
    let mut byte = 0u8;
    // SAFETY: these change only the heir's own descriptors, and `byte`. Whoever reads our output
    // must not wait for the heir, so it stays only if it can close all but the pipe.
    unsafe {
        if libc::syscall(libc::SYS_dup3, pipe.addr(), 0, 0) == 0
            && libc::syscall(libc::SYS_close_range, 1, u32::MAX, 0) == 0
        {
            libc::syscall(libc::SYS_read, 0, &raw mut byte, 1);
        }
    }
    0
}
