NVCC ?= nvcc
FLAGS = -O2 -gencode arch=compute_80,code=sm_80 -DFACTOR=3 -Xcompiler -fPIC,-Wall -MMD -MP

app: main.o seven.o libscale.a
	$(NVCC) -arch=sm_80 main.o seven.o -L. -lscale -lcudart_static -o $@
libscale.a: scale.o
	$(NVCC) -lib $^ -o $@
%.o: %.cu
	$(NVCC) $(FLAGS) -dc $< -o $@
%.o: %.cc
	$(NVCC) $(FLAGS) -c $< -o $@

-include *.d
