use passes::{Module, to_ir, with_variants};

const LOOP: &str = "
define i32 @sum(ptr %p, i32 %n, i32 %a) {
  br label %body
body:
  %i = phi i32 [ 0, %0 ], [ %next, %body ]
  %v = load i32, ptr %p
  %k = mul i32 %a, 8
  %s = add i32 %v, %k
  %next = add i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %body, label %done
done:
  ret i32 %s
}";

fn variants(seed: u64) -> String {
    with_variants(&to_ir("loop.ll", Some(LOOP.as_bytes()), None, seed).unwrap(), None, seed)
}

#[test]
fn the_near_misses_are_there_on_every_seed() {
    for seed in 1..=2 {
        let all = variants(seed);
        assert!(refine::is_valid(&all));
        assert_eq!(Module::new(&all).names().len(), 1201);
        for near_miss in [
            "mul nuw nsw i32 %a, -2147483648",
            "mul i64 %a, 4294967300",
            "%k = sdiv i32 %a, -1",
            "load volatile",
            "icmp ule",
            "aside1:\n  store i32 77, ptr %p1",
        ] {
            assert!(all.contains(near_miss), "seed {seed} has no {near_miss}");
        }
    }
}

#[test]
fn a_loop_shrinks_to_the_one_instruction_that_matters() {
    let mut module = Module::new(&to_ir("loop.ll", Some(LOOP.as_bytes()), None, 1).unwrap());
    let mut place = 0;
    loop {
        let (smaller, count) = module.narrowed(place);
        let Some(next) = (0..count).find(|&it| smaller.text_of(it).contains("mul")) else { break };
        (module, place) = (smaller, next);
    }
    let last = module.text_of(place);
    assert!(last.ends_with("(i32 %a) {\nentry:\n  %k = mul i32 %a, 8\n  ret void\n}"), "{last}");
}
