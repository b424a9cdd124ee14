# The same project, for make:
#
#     heddle run make -C examples/project test
NVCC ?= nvcc

reverse: reverse.cu
	$(NVCC) -arch=native -lineinfo $< -o $@

.PHONY: test
test: reverse
	nvidia-smi -L
	./reverse 1024
	./reverse 1000
