; AMD's hardware operations. kernels/src/arch/emulated.rs defines them.

; Older ROCm releases refuse the version that LLVM would choose.
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}

define i32 @__gpu_thread() {
  %thread = call range(i32 0, $THREADS) i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %thread
}

define i32 @__gpu_block() {
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %block
}

define i32 @__gpu_add_bytes(i32 %word, i32 %total) {
  %sum = call i32 @llvm.amdgcn.sad.u8(i32 %word, i32 0, i32 %total)
  ret i32 %sum
}

define i32 @__gpu_pick_bytes(i32 %low, i32 %high, i32 %places) {
  %picked = call i32 @llvm.amdgcn.perm(i32 %high, i32 %low, i32 %places)
  ret i32 %picked
}

; Neither barrier orders memory by itself.
define void @__gpu_barrier() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define void @__gpu_sync_warp() {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  ret void
}

define void @__gpu_pause() {
  call void @llvm.amdgcn.s.sleep(i32 1)
  ret void
}

define i64 @__gpu_ballot(i1 zeroext %vote) {
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  ret i64 %votes
}

; In halves, because the vector unit has no 64-bit logic.
define i64 @__gpu_lanes_unlike(i32 %label, i32 %bit) {
  %mine = call i32 @llvm.amdgcn.sbfe.i32(i32 %label, i32 %bit, i32 1)
  %is_set = icmp ne i32 %mine, 0
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %is_set)
  %halves = bitcast i64 %votes to <2 x i32>
  %first = insertelement <2 x i32> poison, i32 %mine, i32 0
  %both = insertelement <2 x i32> %first, i32 %mine, i32 1
  %unlike = xor <2 x i32> %halves, %both
  %lanes = bitcast <2 x i32> %unlike to i64
  ret i64 %lanes
}

define i32 @__gpu_shuffle(i32 %word, i32 %from) {
  %address = shl i32 %from, 2
  %result = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %word)
  ret i32 %result
}

define i32 @__gpu_broadcast(i32 %word, i32 %from) {
  %result = call i32 @llvm.amdgcn.readlane.i32(i32 %word, i32 %from)
  ret i32 %result
}

; DPP's row_shr:N is the constant 272 + N. The switch folds away once loops are unrolled.
define i32 @__gpu_shift_up_in_row(i32 %word, i32 %distance) {
  switch i32 %distance, label %by8 [i32 1, label %by1  i32 2, label %by2  i32 4, label %by4]
by1:
  %from1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %word, i32 273, i32 15, i32 15, i1 true)
  ret i32 %from1
by2:
  %from2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %word, i32 274, i32 15, i32 15, i1 true)
  ret i32 %from2
by4:
  %from4 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %word, i32 276, i32 15, i32 15, i1 true)
  ret i32 %from4
by8:
  %from8 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %word, i32 280, i32 15, i32 15, i1 true)
  ret i32 %from8
}

define zeroext i1 @__gpu_has_match() { ret i1 false }
define i32 @__gpu_match_any(i32 %label) { unreachable }
define zeroext i1 @__gpu_has_reduce() { ret i1 false }
define i32 @__gpu_reduce(i32 %word, i32 %reduction) { unreachable }

define i32 @__gpu_load_read_only_word(ptr %from) {
  %word = load i32, ptr %from, align 4, !invariant.load !{}
  ret i32 %word
}

define <4 x i32> @__gpu_load_read_only_vector(ptr %from) {
  %vector = load <4 x i32>, ptr %from, align 16, !invariant.load !{}
  ret <4 x i32> %vector
}

define i32 @__gpu_load_streaming_word(ptr %from) {
  %word = load i32, ptr %from, align 4, !nontemporal !{i32 1}
  ret i32 %word
}

define void @__gpu_store_streaming_word(i32 %word, ptr %to) {
  store i32 %word, ptr %to, align 4, !nontemporal !{i32 1}
  ret void
}

define <4 x i32> @__gpu_load_streaming_vector(ptr %from) {
  %vector = load <4 x i32>, ptr %from, align 16, !nontemporal !{i32 1}
  ret <4 x i32> %vector
}

define void @__gpu_store_streaming_vector(<4 x i32> %vector, ptr %to) {
  store <4 x i32> %vector, ptr %to, align 16, !nontemporal !{i32 1}
  ret void
}
